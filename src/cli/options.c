/* The options that commands share, and reading the values that were given. */
#include "cli.h"

static const ctk_option request_options[] = {
    {"host", 0, "ARCH", "where nvcc and gcc run: x86_64 or aarch64 (default: this machine)", false},
    {"target", 0, "TARGET", "aarch64 (a Jetson; the default), sbsa or x86_64", true},
    {"profile", 0, "NAME|FILE", "use a built-in profile or a profile file", true},
    {"lock", 0, "FILE", "use exactly the archives in this lockfile", false},
    {0},
};

const ctk_option ctk_profile_options[] = {
    {"cuda", 0, "VERSION", "CUDA release; 12.4 selects its latest patch", false},
    {"manifest", 0, "URL|FILE", "use this redist manifest and the archives it lists", false},
    {"os", 0, "NAME|none", "target OS, which provides the C library and cross gcc", false},
    {"gcc", 0, "N", "gcc major version (default: the newest that suits nvcc and the OS)", false},
    {"rootfs", 0, "DIR|TAR", "use a board's root file system as the sysroot", false},
    {"cpu", 0, "NAME", "the CPU that -mcpu=native means (default: the board's)", false},
    {"gpu", 0, "LIST", "GPU architectures (sm_87) or boards (orin)", true},
    {"with", 0, "LIST", "add components and their dependencies", true},
    {"with-optional", 0, "LIST", "like --with, but only warn if one is unavailable", true},
    {"package", 0, "LIST", "add OS packages or .deb files to the target's sysroot", true},
    {"static", 0, NULL, "keep the large static libraries", false},
    {0},
};

static const ctk_option source_options[] = {
    {"mirror", 0, "[SOURCE=]URL|DIR", "download from this mirror", true},
    {"offline", 0, NULL, "use only the cache and local directories", false},
    {"jobs", 'j', "N", "number of parallel downloads and threads", false},
    {0},
};

static const ctk_option cache_options[] = {
    {"cache", 0, "DIR", "cache directory (default: CTK_SYSROOT_CACHE, or the XDG cache)", false},
    {0},
};

static const ctk_option json_options[] = {
    {"json", 0, NULL, "print the result as JSON", false},
    {0},
};

static const ctk_option general_options[] = {
    {"quiet", 'q', NULL, "do not print progress or notes", false},
    {"verbose", 'v', NULL, "verbose output", false},
    {"help", 'h', NULL, "show this help", false},
    {0},
};

ctk_options ctk_cli_options(ctk_arena *arena, const ctk_command *command)
{
    const bool downloads = command->takes & (CTK_TAKES_REQUEST | CTK_TAKES_SOURCES);
    const ctk_option *const groups[] = {
        command->options,
        command->takes & CTK_TAKES_REQUEST ? request_options : NULL,
        command->takes & CTK_TAKES_REQUEST ? ctk_profile_options : NULL,
        downloads ? source_options : NULL,
        downloads || (command->takes & CTK_TAKES_CACHE) ? cache_options : NULL,
        command->takes & CTK_TAKES_JSON ? json_options : NULL,
        general_options,
    };
    ctk_options options = {0};
    for (size_t i = 0; i < CTK_COUNT(groups); i++)
        for (const ctk_option *option = groups[i]; option && option->name; option++)
            CTK_PUSH(arena, options, option);
    return options;
}

ctk_strings ctk_cli_values(const ctk_invocation *call, const char *name)
{
    ctk_strings values = {0};
    CTK_EACH (argument, call->arguments)
        if (ctk_equal(argument->name, name))
            CTK_PUSH(call->arena, values, argument->value);
    return values;
}

const char *ctk_cli_value(const ctk_invocation *call, const char *name)
{
    ctk_strings values = ctk_cli_values(call, name);
    return values.count ? values.items[0] : NULL;
}

bool ctk_cli_flag(const ctk_invocation *call, const char *name)
{
    return ctk_cli_value(call, name) != NULL;
}

bool ctk_cli_number(const ctk_invocation *call, const char *name, unsigned min, unsigned max,
                    unsigned *number, ctk_error *err)
{
    const char *text = ctk_cli_value(call, name);
    uint64_t value = 0;
    if (!text)
        return true;
    if (!ctk_parse_u64(text, &value) || value < min || value > max) {
        ctk_fail(err, CTK_USAGE, "--%s cannot be '%s'", name, text);
        return ctk_remedy(err, "give a whole number from %u to %u", min, max);
    }
    *number = (unsigned)value;
    return true;
}

bool ctk_cli_show_usage(const ctk_invocation *call, ctk_error *err)
{
    return ctk_remedy(err, "usage: ctk-sysroot %s %s", call->command->name, call->command->usage);
}

bool ctk_cli_needs(const ctk_invocation *call, const char *name, const char *other, ctk_error *err)
{
    if (!ctk_cli_flag(call, name) || ctk_cli_flag(call, other))
        return true;
    ctk_fail(err, CTK_USAGE, "--%s needs --%s", name, other);
    return ctk_remedy(err, "add --%s, or leave out --%s", other, name);
}

bool ctk_cli_excludes(const ctk_invocation *call, const char *name, const char *other,
                      ctk_error *err)
{
    if (!ctk_cli_flag(call, name) || !ctk_cli_flag(call, other))
        return true;
    ctk_fail(err, CTK_USAGE, "--%s cannot be used with --%s", name, other);
    return ctk_remedy(err, "keep one of them");
}
