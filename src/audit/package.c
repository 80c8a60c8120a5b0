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

static bool check_unpacked(ctk_audit *audit, const char *directory, ctk_package_format format,
                           ctk_error *err)
{
    ctk_arena *arena = audit->arena;
    const char *root = audit->subject, *name = audit->subject_name;
    const bool is_wheel = format == CTK_PACKAGE_ZIP && ctk_ends_with(name, ".whl");
    const size_t binaries = audit->report->binaries;
    const size_t errors = ctk_report_count(audit->report, CTK_SEVERITY_ERROR);
    if (format == CTK_PACKAGE_DEB)
        check_architecture(audit, ctk_follow_in(arena, directory, "control/control"));
    const char *top = format == CTK_PACKAGE_DEB || is_wheel ? "" : top_directory(audit, root);
    ctk_prefix prefix = ctk_prefix_of_directory(audit, ctk_path_join(arena, root, top));
    prefix.build_root = NULL;
    prefix.is_root = format == CTK_PACKAGE_DEB;
    prefix.is_wheel = is_wheel;
    if (!ctk_check_prefix(audit, &prefix, ctk_path_join(arena, name, top), NULL, err))
        return false;
    ctk_check_bundle_list(audit, prefix.root);
    const bool has_binaries = audit->report->binaries > binaries;
    if (is_wheel)
        ctk_check_wheel_tags(audit, root, ctk_path_name(name), has_binaries);
    if (has_binaries || format == CTK_PACKAGE_DEB || is_wheel ||
        ctk_report_count(audit->report, CTK_SEVERITY_ERROR) > errors)
        return true;
    ctk_fail(err, CTK_FAILED, "%s holds no program, library, object or archive", name);
    return ctk_remedy(err, "name a tar of the installed files, or save an image as an OCI archive");
}

bool ctk_check_package(ctk_audit *audit, const char *path, const char *name, ctk_error *err)
{
    CTK_SCOPED_ARENA(temporary);
    const char *directory;
    if (!ctk_temporary_directory(&temporary, &directory, err))
        return false;
    const char *subject = audit->subject, *subject_name = audit->subject_name;
    audit->subject = ctk_path_join(audit->lasting, directory, "data");
    audit->subject_name = name;
    ctk_package_format format;
    bool done = ctk_unpack_package(path, directory, &format, err);
    if (done) {
        done = check_unpacked(audit, directory, format, err);
    } else if (err->status == CTK_CORRUPT) {
        ctk_audit_corrupt(audit, audit->subject, err->cause);
        done = true;
    }
    audit->subject = subject;
    audit->subject_name = subject_name;
    return done;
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
