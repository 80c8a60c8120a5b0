/* Files of the user's own that join a lock: a profile's archives, .deb files and a board's root. */
#include "planner.h"

#include "ctk/base/fs.h"
#include "ctk/base/names.h"

#include <inttypes.h>

/* Fills in the checksum and size of a file that the user named as TYPED. USE may be NULL. */
static bool measure(ctk_planner *p, const char *typed, ctk_blob *blob, ctk_archive *use,
                    ctk_error *err)
{
    const ctk_layout *layout;
    if (use) {
        use->name = blob->name;
        if (!ctk_archive_layout(p->arena, &p->target, use, &layout, err))
            return false;
        blob->filter = &layout->filter;
    }
    if (ctk_store_measure(p->catalog->store, blob, err))
        return true;
    if (err->status == CTK_UNREACHABLE && !strstr(typed, "://")) {
        err->status = CTK_USAGE;
        ctk_remedy(err, "check the path %s", typed);
    }
    return false;
}

static bool check_control(const ctk_planner *p, const char *file, ctk_bytes control, ctk_error *err)
{
    const char *architecture = ctk_stanza_field(p->arena, control, "Architecture");
    const char *own = ctk_debian_architecture(p->target.arch);
    const char *name = ctk_stanza_field(p->arena, control, "Package");
    if (!*name || !*ctk_stanza_field(p->arena, control, "Version")) {
        ctk_fail(err, CTK_USAGE, "%s is not a Debian package: it names no Package and Version",
                 file);
        return ctk_remedy(err, "download or build it again");
    }
    if (ctk_glob("*-local-*repo*", name) || ctk_glob("*-repo-*-local*", name)) {
        ctk_fail(err, CTK_USAGE, "%s holds an apt repository, not the packages' own files", file);
        return ctk_remedy(err,
                          "unpack it with `dpkg-deb -x`, and give --package the .deb files "
                          "under var/, or add that directory to a profile as a flat repository");
    }
    if (ctk_equal(architecture, own) || ctk_equal(architecture, "all"))
        return true;
    ctk_fail(err, CTK_USAGE, "%s is for the architecture %s, but the target is %s", file,
             architecture, own);
    return ctk_remedy(err, "get the package for %s", own);
}

static bool read_control(ctk_planner *p, const char *file, const ctk_blob *blob, ctk_bytes *control,
                         ctk_error *err)
{
    if (ctk_store_read_control(p->catalog->store, blob, control, err))
        return check_control(p, file, *control, err);
    if (err->status != CTK_FAILED)
        return false;
    err->status = CTK_USAGE;
    ctk_remedy(err, "download or build it again; a tarball goes under \"archives\" in a profile");
    return ctk_context(err, "%s is not a Debian package", file);
}

/* A .deb file is a repository of one package. */
static bool add_package_file(ctk_planner *p, const char *file, ctk_error *err)
{
    ctk_arena *arena = p->arena;
    ctk_blob blob = {0};
    ctk_bytes control;
    if (!ctk_catalog_add_file(p->catalog, "packages", file, &blob, err))
        return false;
    blob.name = blob.path;
    if (!measure(p, file, &blob, NULL, err))
        return false;
    const char *address = ctk_store_address(p->catalog->store, blob.source, blob.path);
    if (!read_control(p, address, &blob, &control, err))
        return false;
    const char *name = ctk_stanza_field(arena, control, "Package");
    const ctk_packages earlier = ctk_packages_named(arena, p->own_packages, name);
    CTK_EACH (other, earlier) {
        if (ctk_equal(ctk_stanza_field(arena, (*other)->stanza, "SHA256"), blob.sha256.hex))
            return true;
        ctk_fail(err, CTK_USAGE, "%s and %s are both the package %s", (*other)->index->address,
                 address, name);
        return ctk_remedy(err, "name only one of them");
    }
    /* These fields go first, so that they count even if the control file has its own. */
    const char *stanza =
        ctk_format(arena, "Filename: %s\nSize: %" PRIu64 "\nSHA256: %s\n%s\n", blob.path, blob.size,
                   blob.sha256.hex, ctk_trim(arena, control.data));
    CTK_PUSH(arena, p->own_packages,
             ctk_package_index_new(arena, ctk_bytes_of(stanza), blob.source, "", address));
    CTK_PUSH(arena, p->packages, name);
    return true;
}

static bool add_local_archive(ctk_planner *p, const ctk_local_archive *entry, ctk_error *err)
{
    const char *file = entry->file;
    ctk_blob blob = {.name = entry->name, .sha256 = entry->sha256, .size = entry->size};
    if (!ctk_catalog_add_file(p->catalog, blob.name, file, &blob, err))
        return false;
    const char *layout = entry->layout;
    const char *pinned = entry->sha256.hex;
    /* Pinning a download's checksum and size is how to plan without fetching it. */
    if (!layout && *pinned && entry->size && ctk_starts_with(file, "http"))
        layout = ctk_is_package_file(file) ? "sysroot" : "redist";
    layout = layout ? layout : ctk_plan_guess_layout(p, &blob, file);
    ctk_strings layouts = CTK_ARGV(p->arena, "redist", "flat", "sysroot");
    if (!ctk_strings_have(layouts, layout))
        return ctk_fail_unknown(err, "layout", layout, layouts);
    const ctk_component *known = ctk_component_named(p->catalog->components, blob.name);
    ctk_archive use = {
        .role = "target",
        .version = entry->version,
        .license = entry->license,
        .layout = ctk_equal(layout, "redist") ? "redist-target" : layout,
        .component = known && !known->base ? known->name : blob.name,
        .why = "named by the profile",
        .omit_private = true,
        .replaces = CTK_ARGV(p->arena, "*"),
    };
    if (!(*pinned && entry->size) && !measure(p, file, &blob, &use, err))
        return false;
    if (*pinned && !ctk_equal(pinned, blob.sha256.hex)) {
        ctk_fail(err, CTK_CORRUPT, "%s has the SHA-256 %s, and the profile pins %s",
                 ctk_store_address(p->catalog->store, blob.source, blob.path), blob.sha256.hex,
                 pinned);
        return ctk_remedy(err, "restore the file, or pin the new one if you trust it");
    }
    ctk_plan_add_archive(p, &blob, use);
    /* It stands in for the component of its name, though never for a part of the base. */
    if (!known || !known->base)
        ctk_strings_add_once(p->arena, &p->target.components, use.component);
    return true;
}

bool ctk_plan_local_files(ctk_planner *p, ctk_error *err)
{
    CTK_EACH (entry, p->profile->archives)
        if (!add_local_archive(p, entry, err))
            return ctk_context(err, "the archive %s", entry->name);
    CTK_EACH (typed, p->profile->packages)
        if (ctk_is_package_file(*typed) && !add_package_file(p, *typed, err))
            return false;
    return true;
}

bool ctk_plan_add_again(ctk_planner *p, ctk_archive use, ctk_error *err)
{
    ctk_blob blob = {use.name, use.source, use.path, use.sha256, .size = use.size};
    ctk_strings copies = {0};
    ctk_store_add_local_copies(p->catalog->store, use.source, use.path, &copies);
    CTK_EACH (copy, copies)
        if (ctk_is_directory(*copy) && !measure(p, *copy, &blob, &use, err))
            return false;
    ctk_plan_add_archive(p, &blob, use);
    return true;
}

bool ctk_plan_rootfs(ctk_planner *p, const char *layout, const char *component, ctk_error *err)
{
    const char *root = p->profile->rootfs;
    if (!root)
        return true;
    ctk_blob blob = {.name = "rootfs"};
    ctk_archive use = {.role = "target",
                       .layout = layout,
                       .component = component,
                       .why = "the board's own file system",
                       .omit_private = true};
    /* Its files win over packages'. In the shell, its layout's priority sees to that. */
    CTK_EACH (archive, p->target.archives)
        if (!component && ctk_equal(archive->layout, "sysroot") &&
            !ctk_strings_have(archive->replaces, "*"))
            CTK_PUSH(p->arena, use.replaces, archive->name);
    if (!ctk_plan_refuse_disk_image(p->arena, root, err) ||
        !ctk_catalog_add_file(p->catalog, blob.name, root, &blob, err) ||
        !measure(p, root, &blob, &use, err))
        return ctk_context(err, "--rootfs");
    ctk_plan_add_archive(p, &blob, use);
    return true;
}

ctk_strings ctk_tree_specs_sources(const ctk_catalog *catalog, ctk_tree_specs specs)
{
    ctk_arena *arena = catalog->arena;
    ctk_strings names = ctk_catalog_source_names(catalog);
    ctk_strings files = CTK_ARGV(arena, "manifest", "rootfs");
    size_t package_files = 0;
    CTK_EACH (spec, specs) {
        CTK_EACH (typed, spec->profile.packages)
            if (ctk_is_package_file(*typed))
                CTK_PUSH(arena, names,
                         ++package_files == 1 ? "packages"
                                              : ctk_format(arena, "packages-%zu", package_files));
        CTK_EACH (source, spec->profile.sources)
            ctk_strings_add_once(arena, &names, source->name);
        CTK_EACH (archive, spec->profile.archives)
            ctk_strings_add_once(arena, &files, archive->name);
    }
    ctk_strings_add_each_once(arena, &names, files);
    for (size_t number = 2; number <= specs.count; number++)
        CTK_EACH (name, files)
            CTK_PUSH(arena, names, ctk_format(arena, "%s-%zu", *name, number));
    return names;
}
