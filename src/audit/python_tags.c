/* Will the target's pip install this wheel, and its Python import these modules? */
#include "check_steps.h"

#include "ctk/base/version.h"
#include "ctk/catalog/data.h"
#include "ctk/catalog/profile.h"

#include <stdlib.h>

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

/* The minor version that follows START in TEXT, if TEXT begins so; else 0. */
static unsigned minor_after(const char *text, const char *start)
{
    const unsigned long number =
        ctk_starts_with(text, start) ? strtoul(text + strlen(start), NULL, 10) : 0;
    return number <= MAX_MINOR ? (unsigned)number : 0;
}

bool ctk_check_module_suffix(ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    const char *suffix = strchr(ctk_path_name(path), '.');
    if (!suffix || !(ctk_glob(".cpython-*.so", suffix) || ctk_glob(".pypy*.so", suffix) ||
                     ctk_glob("*.pyd", suffix)))
        return true;
    const unsigned minor = minor_after(suffix, ".cpython-3");
    const bool brings_python =
        ctk_prefix_files(prefix, ctk_format(audit->arena, "python3.%u", minor)).count;
    if (minor && ctk_equal(suffix, suffix_of(audit, minor)) &&
        (brings_python || has_python(audit, minor)))
        return true;
    const char *usual = suffix_of(audit, default_minor(audit));
    if (!prefix->guessed &&
        ctk_is_file(ctk_format(audit->arena, "%.*s%s", (int)(suffix - path), path, usual)))
        return false;
    /* A package for every system may hold a Windows module that it does without elsewhere. */
    ctk_audit_suspect(audit, !ctk_ends_with(path, ".pyd"), CTK_FINDING_WRONG_PYTHON_TAG, path,
                      remedy, "has the suffix %s, but the target's Python imports only %s", suffix,
                      usual);
    return true;
}

/* The platform tags that the target's pip accepts for binaries. */
static ctk_strings native_platforms(const ctk_audit *audit)
{
    ctk_arena *arena = audit->arena;
    const char *arch = audit->target->arch, *glibc = audit->target->glibc;
    const char *oldest = ctk_json_string(ctk_json_get(audit->facts.data, "oldest_manylinux"), arch);
    const unsigned newest = glibc ? ctk_version_part(glibc, 1) : MAX_MINOR;
    ctk_strings platforms = CTK_ARGV(arena, ctk_format(arena, "linux_%s", arch));
    for (unsigned minor = ctk_version_part(oldest, 1); minor <= newest; minor++) {
        CTK_PUSH(arena, platforms, ctk_format(arena, "manylinux_2_%u_%s", minor, arch));
        CTK_DATA_EACH (alias, audit->facts.data, "manylinux")
            if (ctk_version_part(alias->valuestring, 1) == minor)
                CTK_PUSH(arena, platforms, ctk_format(arena, "%s_%s", alias->string, arch));
    }
    return platforms;
}

/* The rules of pip, for CPython 3.MINOR. NAMED is the minor version in the PYTHON tag. */
static bool python_fits(ctk_arena *arena, const char *python, unsigned named, const char *abi,
                        unsigned minor)
{
    const bool is_cpython = ctk_equal(python, ctk_format(arena, "cp3%u", named));
    if (ctk_equal(abi, "abi3"))
        return is_cpython && named >= FIRST_MINOR_WITH_ABI3 && named <= minor;
    if (is_cpython)
        return named == minor &&
               (ctk_equal(abi, "none") || ctk_equal(ctk_after(abi, "cp"), abi_of(arena, minor)));
    return ctk_equal(abi, "none") && named <= minor &&
           (ctk_equal(python, "py3") || ctk_equal(python, ctk_format(arena, "py3%u", named)));
}

/* Each of a tag's three PARTS is a set, with dots between its members. */
static bool tag_fits(const ctk_audit *audit, const char *const parts[3])
{
    ctk_arena *arena = audit->arena;
    ctk_strings pythons = ctk_split(arena, parts[0], "."), abis = ctk_split(arena, parts[1], ".");
    ctk_strings platforms = ctk_split(arena, parts[2], ".");
    bool native = false, any = ctk_strings_have(platforms, "any");
    CTK_EACH (platform, platforms)
        native |= ctk_strings_have(native_platforms(audit), *platform);
    CTK_EACH (python, pythons) {
        const unsigned named = minor_after(*python, "cp3") + minor_after(*python, "py3");
        const unsigned minor = has_python(audit, named) ? named : default_minor(audit);
        CTK_EACH (abi, abis)
            if ((native || (any && ctk_equal(*abi, "none"))) &&
                python_fits(arena, *python, named, *abi, minor))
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
