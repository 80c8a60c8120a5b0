#include "ctk/catalog/host_packages.h"

#include "ctk/base/version.h"
#include "ctk/catalog/apt.h"
#include "ctk/store/notes.h"

bool ctk_host_package_find(ctk_catalog *catalog, const ctk_host_package *package, ctk_blob *blob,
                           ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    ctk_package_indexes indexes = {0};
    CTK_EACH (repository, package->repositories)
        if ((!repository->architectures.count ||
             ctk_strings_have(repository->architectures, package->architecture)) &&
            !ctk_apt_read(catalog, repository, package->sources, package->architecture, &indexes,
                          err))
            return false;
    const ctk_package *newest = NULL;
    const ctk_packages versions = ctk_packages_named(arena, indexes, package->name);
    CTK_EACH (each, versions)
        if (!newest || ctk_version_compare((*each)->version, newest->version) > 0)
            newest = *each;
    if (!newest)
        return ctk_fail(err, CTK_UNREACHABLE, "no repository has %s for %s", package->name,
                        package->architecture);
    return ctk_package_blob(arena, newest, blob, err);
}

static const char *note_key(ctk_arena *arena, const ctk_host_package *package)
{
    const char *key = ctk_format(arena, "host package %s:%s", package->name, package->architecture);
    CTK_EACH (repository, package->repositories)
        key = ctk_format(arena, "%s %s/%s/%s", key, repository->source, repository->path,
                         repository->suite);
    return key;
}

bool ctk_host_package_fetch(ctk_catalog *catalog, const ctk_host_package *package,
                            const ctk_filter *filter, ctk_members *members, ctk_error *err)
{
    ctk_store *store = catalog->store;
    const char *key = note_key(catalog->arena, package);
    const char *address = ctk_store_address(store, package->repositories.items->source, "");
    ctk_blobs known;
    /* After `cache prune`, the suite may have replaced the file that the note names. */
    if (ctk_store_recall_blobs(store, key, &known)) {
        known.items->filter = filter;
        if (ctk_store_unpack(store, known.items, 1, members, err))
            return true;
    }
    if (!ctk_store_check_outage(store, address, err))
        return false;
    ctk_blob blob;
    const bool found = ctk_host_package_find(catalog, package, &blob, err);
    blob.filter = filter;
    if (found && ctk_store_unpack(store, &blob, 1, members, err)) {
        ctk_store_remember_blobs(store, key, (ctk_blobs){&blob, 1, 0});
        return true;
    }
    if (ctk_is_outage(address, err))
        ctk_store_remember_outage(store, address);
    return false;
}
