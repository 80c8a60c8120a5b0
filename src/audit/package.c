/* Checks a .deb, a wheel or a tar as the directory that it unpacks to. */
#include "check_steps.h"

static void check_architecture(ctk_audit *audit, const char *control)
{
    ctk_arena *arena = audit->arena;
    const char *own = ctk_debian_architecture(audit->target->arch);
    const ctk_strings values = ctk_audit_fields(arena, control, "Architecture");
    CTK_EACH (value, values)
        if (!ctk_equal(*value, own) && !ctk_equal(*value, "all"))
            ctk_audit_find(audit, CTK_FINDING_WRONG_MACHINE, audit->subject,
                           ctk_format(arena,
                                      "set its Architecture to %s (with CPack, "
                                      "CPACK_DEBIAN_PACKAGE_ARCHITECTURE)",
                                      own),
                           "is a package for %s, which dpkg will not install on %s", *value, own);
}

/* A tar usually holds its prefix as one directory. */
static const char *top_directory(ctk_audit *audit, const char *root)
{
    ctk_strings names = ctk_optional_names(audit->arena, root);
    if (names.count != 1 || ctk_equal(names.items[0], "usr") || ctk_equal(names.items[0], "opt") ||
        ctk_audit_matches(audit, "install_directories", names.items[0]))
        return "";
    const char *top = ctk_path_join(audit->arena, root, names.items[0]);
    return ctk_is_directory(top) && !ctk_read_link(audit->arena, top) ? names.items[0] : "";
}

bool ctk_check_package(ctk_audit *audit, const char *path, const char *name, ctk_error *err)
{
    CTK_AUDIT_STEP(audit);
    ctk_arena *arena = audit->arena;
    const char *directory;
    if (!ctk_temporary_directory(arena, &directory, err))
        return false;
    const char *root = ctk_path_join(arena, directory, "data");
    audit->subject = root;
    audit->subject_name = name;
    if (!ctk_unpack_package(path, directory, err)) {
        if (err->status == CTK_CORRUPT)
            ctk_audit_corrupt(audit, root, err->cause);
        return err->status == CTK_CORRUPT;
    }
    const bool is_deb = ctk_is_deb(path), is_wheel = !is_deb && ctk_ends_with(name, ".whl");
    const char *top = is_deb || is_wheel ? "" : top_directory(audit, root);
    ctk_prefix prefix = ctk_prefix_of_directory(audit, ctk_path_join(arena, root, top));
    prefix.build_root = NULL;
    prefix.is_root = is_deb;
    prefix.is_wheel = is_wheel;
    if (is_deb)
        check_architecture(audit, ctk_follow_in(arena, directory, "control/control"));
    const size_t before = audit->report->binaries;
    if (!ctk_check_prefix(audit, &prefix, ctk_path_join(arena, name, top), NULL, err))
        return false;
    if (is_wheel)
        ctk_check_wheel_tags(audit, root, ctk_path_name(name), audit->report->binaries > before);
    return true;
}

bool ctk_audit_directory(ctk_audit *audit, const char *directory, const char *name, ctk_error *err)
{
    ctk_prefix prefix = ctk_prefix_of_directory(audit, directory);
    ctk_strings packages;
    if (!ctk_check_prefix(audit, &prefix, name, &packages, err))
        return false;
    CTK_EACH (path, packages)
        if (!ctk_check_package(audit, *path, ctk_audit_name(audit, *path), err))
            return false;
    return true;
}
