/* Will the target's pip install this wheel, and its Python import these modules? */
#include "check_steps.h"

#include "ctk/base/version.h"
#include "ctk/catalog/profile.h"

enum {
    FIRST_MINOR_WITHOUT_M = 8, /* up to 3.7, the ABI was cp37m */
    FIRST_MINOR_WITH_ABI3 = 2,
    MAX_MINOR = 99,
};

static const char remedy[] = "build it with the target's Python, in `ctk-sysroot shell` on a tree "
                             "made --with python";

/* The minor version of the OS's python3; 0 if the OS is unknown. */
static unsigned default_minor(const ctk_audit *audit)
{
    if (audit->in_image) {
        const char *python = ctk_follow_in(audit->arena, audit->sysroot, "usr/bin/python3");
        return python ? ctk_version_part(ctk_path_name(python), 1) : 0;
    }
    ctk_os os = {0};
    ctk_error unknown;
    if (audit->target->os)
        ctk_os_load(audit->arena, audit->target->os, &os, &unknown);
    return os.python ? ctk_version_part(os.python, 1) : 0;
}

/* The target may have a second Python, from a package or in its root file system. */
static bool has_python(const ctk_audit *audit, unsigned minor)
{
    const unsigned usual = default_minor(audit);
    return !usual || minor == usual ||
           ctk_audit_board_has(audit, ctk_format(audit->arena, "/usr/bin/python3.%u", minor)) ||
           ctk_audit_board_has(audit, ctk_format(audit->arena, "/usr/local/bin/python3.%u", minor));
}

static const char *abi_of(ctk_arena *arena, unsigned minor)
{
    return ctk_format(arena, "3%u%s", minor, minor < FIRST_MINOR_WITHOUT_M ? "m" : "");
}

static const char *suffix_of(const ctk_audit *audit, unsigned minor)
{
    return ctk_format(audit->arena, ".cpython-%s-%s.so",
                      minor ? abi_of(audit->arena, minor) : "3XY", audit->target->triplet);
}

/* The number after START in TEXT, if TEXT begins so; else 0. */
static unsigned number_after(const char *text, const char *start)
{
    unsigned number = 0;
    if (ctk_starts_with(text, start))
        for (text += strlen(start); *text >= '0' && *text <= '9' && number <= MAX_MINOR; text++)
            number = number * 10 + (unsigned)(*text - '0');
    return number;
}

static bool is_numbered(ctk_arena *arena, const char *text, const char *start)
{
    return ctk_equal(text, ctk_format(arena, "%s%u", start, number_after(text, start)));
}

/* The suffix of a module that is bound to one Python, if that is not one of the target's. */
static const char *foreign_suffix(const ctk_audit *audit, const char *path)
{
    const char *suffix = strchr(ctk_path_name(path), '.');
    if (!suffix || !(ctk_glob(".cpython-*.so", suffix) || ctk_glob(".pypy*.so", suffix) ||
                     ctk_glob("*.pyd", suffix)))
        return NULL;
    const unsigned minor = number_after(suffix, ".cpython-3");
    return minor && has_python(audit, minor) && ctk_equal(suffix, suffix_of(audit, minor)) ? NULL
                                                                                           : suffix;
}

bool ctk_is_spare_module(ctk_audit *audit, const char *path)
{
    const char *suffix = foreign_suffix(audit, path);
    return suffix && ctk_is_file(ctk_format(audit->arena, "%.*s%s", (int)(suffix - path), path,
                                            suffix_of(audit, default_minor(audit))));
}

void ctk_check_module_suffix(ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    const char *suffix = foreign_suffix(audit, path);
    if (!suffix)
        return;
    /* A prefix may bring a Python of its own. */
    const unsigned minor = number_after(suffix, ".cpython-3");
    const bool own = ctk_prefix_files(prefix, ctk_format(audit->arena, "python3.%u", minor)).count;
    /* A package for every system may hold a Windows module that it does without elsewhere. */
    if (!own || !ctk_equal(suffix, suffix_of(audit, minor)))
        ctk_audit_suspect(audit, !ctk_ends_with(path, ".pyd"), CTK_FINDING_WRONG_PYTHON_TAG, path,
                          remedy, "has the suffix %s, but the target's Python imports only %s",
                          suffix, suffix_of(audit, default_minor(audit)));
}

static bool platform_fits(const ctk_audit *audit, const char *platform)
{
    ctk_arena *arena = audit->arena;
    const char *end = ctk_format(arena, "_%s", audit->target->arch);
    if (!ctk_ends_with(platform, end))
        return ctk_equal(platform, "any");
    const char *system = ctk_copy_n(arena, platform, strlen(platform) - strlen(end));
    const char *glibc = ctk_json_string(ctk_json_get(audit->facts.data, "manylinux"), system);
    if (is_numbered(arena, system, "manylinux_2_"))
        glibc = ctk_format(arena, "2.%u", number_after(system, "manylinux_2_"));
    if (!glibc)
        return ctk_equal(system, "linux");
    const char *oldest =
        ctk_json_string(ctk_json_get(audit->facts.data, "oldest_manylinux"), audit->target->arch);
    return ctk_version_within(glibc, oldest, NULL) &&
           (!audit->target->glibc || ctk_version_within(audit->target->glibc, glibc, NULL));
}

/* The rules of pip, for CPython 3.MINOR. */
static bool python_fits(ctk_arena *arena, const char *python, const char *abi, unsigned minor)
{
    const bool exact = ctk_equal(python, ctk_format(arena, "cp3%u", minor));
    if (ctk_equal(abi, "none"))
        return exact || ctk_equal(python, "py3") ||
               (is_numbered(arena, python, "py3") && number_after(python, "py3") <= minor);
    if (ctk_equal(abi, "abi3"))
        return is_numbered(arena, python, "cp3") && number_after(python, "cp3") <= minor &&
               number_after(python, "cp3") >= FIRST_MINOR_WITH_ABI3;
    return exact && ctk_equal(abi, ctk_format(arena, "cp%s", abi_of(arena, minor)));
}

/* Each of a tag's three PARTS is a set, with dots between its members. */
static bool tag_fits(const ctk_audit *audit, const char *const parts[3])
{
    ctk_arena *arena = audit->arena;
    ctk_strings pythons = ctk_split(arena, parts[0], "."), abis = ctk_split(arena, parts[1], ".");
    ctk_strings platforms = ctk_split(arena, parts[2], ".");
    bool native = false, any = ctk_strings_have(platforms, "any");
    CTK_EACH (platform, platforms)
        native |= !ctk_equal(*platform, "any") && platform_fits(audit, *platform);
    CTK_EACH (python, pythons) {
        const unsigned named = number_after(*python, "cp3") + number_after(*python, "py3");
        CTK_EACH (abi, abis)
            if ((native || (any && ctk_equal(*abi, "none"))) &&
                (python_fits(arena, *python, *abi, default_minor(audit)) ||
                 (has_python(audit, named) && python_fits(arena, *python, *abi, named))))
                return true;
    }
    return false;
}

static void report_tag(ctk_audit *audit, const char *file, const char *tag)
{
    ctk_arena *arena = audit->arena;
    const unsigned minor = default_minor(audit);
    const char *own = minor ? ctk_format(arena, "cp3%u-cp%s-", minor, abi_of(arena, minor)) : "";
    const char *glibc = audit->target->glibc;
    ctk_audit_find(audit, CTK_FINDING_WRONG_PYTHON_TAG, file, remedy,
                   "has the tag %s, which does not fit the target (%slinux_%s%s%s)", tag, own,
                   audit->target->arch, glibc ? ", glibc " : "", glibc ? glibc : "");
}

/* pip goes by the file's name, and other installers by this list, which renaming leaves behind. */
static void check_metadata(ctk_audit *audit, const char *file)
{
    ctk_arena *arena = audit->arena;
    const ctk_strings tags = ctk_audit_fields(arena, file, "Tag");
    CTK_EACH (tag, tags) {
        ctk_strings parts = ctk_split(arena, ctk_lower(arena, *tag), "-");
        if (parts.count == 3 && tag_fits(audit, parts.items))
            return;
    }
    if (tags.count)
        report_tag(audit, file, ctk_join(arena, tags, " "));
}

void ctk_check_wheel_tags(ctk_audit *audit, const char *root, const char *file, bool has_binaries)
{
    ctk_arena *arena = audit->arena;
    ctk_strings parts = ctk_split(
        arena, ctk_lower(arena, ctk_copy_n(arena, file, strlen(file) - strlen(".whl"))), "-");
    /* A build number may follow the version. */
    if (parts.count != 5 && !(parts.count == 6 && ctk_glob("[0-9]*", parts.items[2]))) {
        ctk_audit_find(audit, CTK_FINDING_WRONG_PYTHON_TAG, root,
                       "give it back the name that it was built with",
                       "is not named NAME-VERSION-PYTHON-ABI-PLATFORM.whl, so pip will refuse it");
    } else {
        const ctk_strings tag = {parts.items + parts.count - 3, 3, 0};
        if (!tag_fits(audit, tag.items)) {
            report_tag(audit, root, ctk_join(arena, tag, "-"));
            return;
        }
        if (has_binaries && ctk_equal(tag.items[2], "any"))
            ctk_audit_suspect(
                audit, false, CTK_FINDING_WRONG_PYTHON_TAG, root,
                "declare its binaries to the build back end, which then tags it for the target",
                "has the tag %s, which is for every CPU, but holds binaries",
                ctk_join(arena, tag, "-"));
    }
    ctk_strings names = ctk_optional_names(arena, root);
    CTK_EACH (name, names)
        if (ctk_ends_with(*name, ".dist-info"))
            check_metadata(audit, ctk_follow_in(arena, root, ctk_path_join(arena, *name, "WHEEL")));
}
