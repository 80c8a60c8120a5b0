/* Finding and fetching the manifests of NVIDIA's products. */
#include "ctk/base/fs.h"
#include "ctk/base/path.h"
#include "ctk/base/version.h"
#include "ctk/catalog/manifest.h"

#include <sys/param.h>

enum {
    MAX_MANIFEST_SIZE = 16 * 1000 * 1000,
    NEAR_EACH_SIDE = 3
};

static const char source[] = "nvidia";
static const char prefix[] = "redistrib_";
static const char suffix[] = ".json";

static const char *directory_of(ctk_arena *arena, const char *product)
{
    return ctk_format(arena, "compute/%s/redist", product);
}

const char *ctk_redist_address(ctk_catalog *catalog, const char *product)
{
    return ctk_store_address(catalog->store, source, directory_of(catalog->arena, product));
}

static bool read_manifest(ctk_catalog *catalog, const ctk_blob *file, ctk_status status,
                          ctk_manifest *manifest, ctk_error *err)
{
    ctk_bytes text;
    const char *address = ctk_store_address(catalog->store, file->source, file->path);
    bool users_own = !ctk_equal(file->source, source);
    if (!ctk_store_read(catalog->store, file->source, file->path, MAX_MANIFEST_SIZE, &text, err) ||
        (users_own && !ctk_decode_user_text(catalog->arena, &text, address, err)) ||
        !ctk_manifest_parse(catalog->arena, text, address, status, manifest, err))
        return false;
    manifest->source = file->source;
    manifest->directory = ctk_path_parent(catalog->arena, file->path);
    return true;
}

ctk_strings ctk_redist_labels(ctk_catalog *catalog, const char *product)
{
    ctk_strings names =
        ctk_store_list(catalog->store, source, directory_of(catalog->arena, product));
    ctk_strings labels = {0};
    CTK_EACH (name, names) {
        if (!ctk_starts_with(*name, prefix) || !ctk_ends_with(*name, suffix))
            continue;
        const char *rest = *name + strlen(prefix);
        const char *label = ctk_copy_n(catalog->arena, rest, strlen(rest) - strlen(suffix));
        if (ctk_version_is_dotted(label))
            ctk_strings_add_once(catalog->arena, &labels, label);
    }
    ctk_versions_sort(&labels);
    return labels;
}

bool ctk_redist_read(ctk_catalog *catalog, const char *product, const char *label,
                     ctk_manifest *manifest, ctk_error *err)
{
    const ctk_blob file = {
        .source = source,
        .path = ctk_format(catalog->arena, "%s/%s%s%s", directory_of(catalog->arena, product),
                           prefix, label, suffix),
    };
    if (!read_manifest(catalog, &file, CTK_UNREACHABLE, manifest, err))
        return false;
    manifest->label = label;
    return true;
}

/* Tells a release that does not exist from a location that is not this source at all. */
static bool has_any_release(ctk_catalog *catalog, const char *product, ctk_strings known)
{
    ctk_manifest manifest;
    ctk_error err = {.absent = true};
    for (size_t i = known.count;
         i-- > 0 && err.absent && !ctk_store_has_served(catalog->store, source);)
        ctk_redist_read(catalog, product, known.items[i], &manifest, &err);
    return ctk_store_has_served(catalog->store, source);
}

static bool fail_no_release(ctk_catalog *catalog, const char *product, const char *version,
                            ctk_strings labels, ctk_error *err)
{
    const char *address = ctk_redist_address(catalog, product);
    if (!ctk_redist_labels(catalog, product).count && !has_any_release(catalog, product, labels)) {
        ctk_fail(err, CTK_UNREACHABLE, "no manifest of any %s release was found at %s", product,
                 address);
        return ctk_remedy(
            err,
            "check the location given by --mirror or CTK_SYSROOT_MIRROR: without "
            "SOURCE=, it must hold one directory for each source. A mirror that was made from a "
            "lockfile has no manifests, and still works with that lockfile (--lock FILE)");
    }
    ctk_strings others = {0};
    size_t below = 0;
    CTK_EACH (label, labels)
        if (!ctk_version_is_of(*label, version)) {
            CTK_PUSH(catalog->arena, others, *label);
            below += ctk_version_compare(*label, version) < 0;
        }
    ctk_fail(err, CTK_USAGE, "%s has no %s release %s", address, product, version);
    if (!others.count)
        return ctk_remedy(err, "name another release, or a --mirror that has this one");
    const size_t first = below - MIN(below, NEAR_EACH_SIDE);
    const ctk_strings near = {others.items + first,
                              MIN(others.count, below + NEAR_EACH_SIDE) - first, 0};
    return ctk_remedy(err, "the nearest releases are %s", ctk_join(catalog->arena, near, ", "));
}

bool ctk_redist_newest(ctk_catalog *catalog, const char *product, const char *version,
                       ctk_strings known, ctk_manifest *manifest, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    const bool exact = strchr(version, '.') != strrchr(version, '.');
    if (exact && ctk_redist_read(catalog, product, version, manifest, err))
        return true;
    if (exact && !err->absent)
        return false;
    ctk_strings labels = ctk_redist_labels(catalog, product);
    labels = labels.count ? labels : known;
    ctk_strings patches = {0};
    CTK_EACH (label, labels)
        if (ctk_starts_with(*label, ctk_format(arena, "%s.", version)))
            CTK_PUSH(arena, patches, *label);
    /* A series that came after the table, on a source with no listing. */
    if (!exact && !patches.count)
        CTK_PUSH(arena, patches,
                 ctk_format(arena, strchr(version, '.') ? "%s.0" : "%s.0.0", version));
    for (size_t i = patches.count; i-- > 0;) {
        if (ctk_redist_read(catalog, product, patches.items[i], manifest, err))
            return true;
        if (!err->absent)
            return false;
    }
    return fail_no_release(catalog, product, version, labels, err);
}

bool ctk_redist_read_own(ctk_catalog *catalog, const char *typed, ctk_manifest *manifest,
                         ctk_error *err)
{
    ctk_blob file = {0};
    bool remote = strstr(typed, "://") && strncasecmp(typed, "file:", strlen("file:")) != 0;
    if (!ctk_catalog_add_file(catalog, "manifest", typed, &file, err))
        return false;
    if (read_manifest(catalog, &file, remote ? CTK_UNREACHABLE : CTK_USAGE, manifest, err))
        return true;
    if (!remote && err->status == CTK_UNREACHABLE) {
        err->status = CTK_USAGE;
        ctk_remedy(err, "give --manifest the path of a redistrib_*.json");
    }
    return false;
}
