/* From archives to a prefix in fetched/. The store verifies and caches the files, and a prefix only
 * lasts as long as the server, so other shells and `cache prune` cannot disturb it. */
#include "query.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/plan/plan.h"
#include "ctk/tree/memtree.h"

#include <stdio.h>
#include <sys/statvfs.h>

enum {
    NOTICEABLE_MS = 2000
};

/* A line for each archive would clutter the build's log. */
static bool unpack_quietly(ctk_store *store, ctk_blobs blobs, ctk_members *members, ctk_error *err)
{
    const ctk_log_level level = ctk_log_get_level();
    if (level == CTK_LOG_NORMAL && !ctk_log_is_interactive())
        ctk_log_set_level(CTK_LOG_QUIET);
    const bool done = ctk_store_unpack(store, blobs.items, blobs.count, members, err);
    ctk_log_set_level(level);
    return done;
}

static bool unpack(const ctk_catalog *catalog, const char *layout_name, ctk_blobs blobs,
                   const char *directory, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    ctk_target target = {.kind = "sbsa", .host = "x86_64", .platform = "linux-sbsa", .cuda = ""};
    ctk_target_derive(arena, &target);
    const ctk_layout **layouts = ctk_alloc(arena, blobs.count, sizeof *layouts);
    ctk_members *members = ctk_alloc(arena, blobs.count, sizeof *members);
    for (size_t i = 0; i < blobs.count; i++) {
        ctk_blob *blob = &blobs.items[i];
        const ctk_archive archive = {
            .name = blob->name, .role = "host", .path = blob->path, .layout = layout_name};
        if (!ctk_archive_layout(arena, &target, &archive, &layouts[i], err))
            return false;
        blob->filter = &layouts[i]->filter;
        CTK_PUSH(arena, target.archives, archive);
    }
    ctk_memtree memtree = {.arena = arena, .target = &target};
    const char *draft = ctk_format(arena, "%s.new", directory);
    return unpack_quietly(catalog->store, blobs, members, err) &&
           ctk_memtree_populate(&memtree, layouts, members, err) && ctk_remove_all(draft, err) &&
           ctk_make_directories(draft, err) &&
           ctk_memtree_write(&memtree, catalog->store, NULL, draft, err) &&
           (rename(draft, directory) == 0 || ctk_fail_file(err, "create", directory));
}

static bool open_catalog(const ctk_query *query, bool offline, ctk_catalog *catalog, ctk_error *err)
{
    ctk_store_options options = query->options->store;
    options.offline |= offline;
    if (!ctk_catalog_open(query->arena, &options, catalog, err))
        return false;
    CTK_EACH (source, query->options->locations)
        ctk_store_add_source(catalog->store, source->name, source->location, true);
    return true;
}

static bool fetch(const ctk_query *query, const ctk_download *download, const char *key,
                  const char *directory, ctk_error *err)
{
    ctk_catalog catalog;
    ctk_blobs blobs;
    if (!open_catalog(query, true, &catalog, err))
        return false;
    if (ctk_store_recall_blobs(catalog.store, key, &blobs) &&
        unpack(&catalog, download->layout, blobs, directory, err))
        return true;
    if (!open_catalog(query, false, &catalog, err))
        return false;
    const char *address =
        download->source ? ctk_store_address(catalog.store, download->source, "") : "";
    if (!ctk_store_check_outage(catalog.store, address, err))
        return false;
    blobs = (ctk_blobs){0};
    const uint64_t began = ctk_now_ms();
    if (download->plan(query, download, &catalog, &blobs, err) &&
        unpack(&catalog, download->layout, blobs, directory, err)) {
        ctk_store_remember_blobs(catalog.store, key, blobs);
        return true;
    }
    /* A quick failure, as without any network, is cheap to repeat. */
    if (ctk_is_outage(address, err) && ctk_now_ms() - began >= NOTICEABLE_MS)
        ctk_store_remember_outage(catalog.store, address);
    return false;
}

bool ctk_query_fetch(const ctk_query *query, const ctk_download *download, ctk_host_prefix *prefix,
                     ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const char *key = ctk_format(arena, "host build %s %s %s %s",
                                 download->source ? download->source : query->options->owner,
                                 query->os.name, download->name, download->version);
    const char *name = ctk_format(arena, "%.16s", ctk_hash_bytes(ctk_bytes_of(key)).hex);
    const char *directory = ctk_path_join(arena, query->fetched, name);
    *prefix = (ctk_host_prefix){ctk_path_join(arena, directory, CTK_SHELL_HOST),
                                ctk_format(arena, "fetched/%s/" CTK_SHELL_HOST, name)};
    struct statvfs disk;
    if (statvfs(query->fetched, &disk) == 0 && disk.f_flag & ST_NOEXEC)
        return ctk_fail(err, CTK_FAILED, "the cache's file system is mounted noexec");
    return ctk_is_directory(directory) || fetch(query, download, key, directory, err);
}

static const ctk_repository *release_of(const ctk_os *os)
{
    const ctk_repository *repository = os->repositories.items;
    while (!ctk_strings_have(repository->architectures, "amd64"))
        repository++;
    return repository;
}

/* A mirror need not have the suites of updates. */
static bool read_indexes(const ctk_query *query, ctk_catalog *catalog, ctk_package_indexes *indexes,
                         ctk_error *err)
{
    ctk_arena *arena = query->arena;
    const ctk_source_configs keys = query->options->keys;
    if (!ctk_apt_read(catalog, release_of(&query->os), keys, "amd64", indexes, err))
        return false;
    const cJSON *os = ctk_data(arena, ctk_path_join(arena, "os", query->os.name));
    const ctk_repositories updates = ctk_repositories_read(arena, ctk_json_get(os, "host_updates"));
    CTK_EACH (suite, updates) {
        const char *address = ctk_store_address(catalog->store, suite->source,
                                                ctk_path_join(arena, "dists", suite->suite));
        ctk_error lack;
        if (!ctk_store_check_outage(catalog->store, address, &lack) ||
            ctk_apt_read(catalog, suite, keys, "amd64", indexes, &lack))
            continue;
        ctk_debug("going on without %s: %s", suite->suite, lack.cause);
        if (ctk_is_outage(address, &lack))
            ctk_store_remember_outage(catalog->store, address);
    }
    return true;
}

static bool plan_package(const ctk_query *query, const ctk_download *download, ctk_catalog *catalog,
                         ctk_blobs *blobs, ctk_error *err)
{
    ctk_arena *arena = query->arena;
    ctk_resolver resolver = {.skip = &query->rules->skip};
    ctk_requirements needs = {0};
    ctk_resolution resolution;
    if (!read_indexes(query, catalog, &resolver.indexes, err))
        return false;
    if (*download->name && !ctk_host_build_want(arena, query->rules, &resolver, download->name,
                                                download->version, &needs))
        return ctk_fail(err, CTK_FAILED, "%s has no host build of %s %s", query->os.name,
                        download->name, download->version);
    /* A statically linked program has no dependency that would bring the loader. */
    CTK_EACH (need, query->rules->runtime)
        CTK_PUSH(arena, needs, *need);
    if (!ctk_resolve(arena, &resolver, needs, &resolution, err))
        return false;
    CTK_EACH (choice, resolution.choices) {
        ctk_blob blob;
        if (!ctk_package_blob(arena, (*choice)->package, &blob, err))
            return false;
        /* The root has those itself. */
        if (!ctk_ends_with(blob.path, "_all.deb"))
            CTK_PUSH(arena, *blobs, blob);
    }
    ctk_info("Fetching the host build of %s", *download->name ? download->name : "the C library");
    return true;
}

bool ctk_query_fetch_package(const ctk_query *query, const char *package, const char *version,
                             ctk_host_prefix *prefix, ctk_error *err)
{
    const char *source = release_of(&query->os)->source;
    const ctk_download download = {source, "shell-host", plan_package, package, version};
    return ctk_query_fetch(query, &download, prefix, err);
}

bool ctk_query_add(const ctk_query *query, ctk_host_prefix programs, const char *locked,
                   ctk_error *err)
{
    ctk_table_program program = {
        .arm_file = ctk_query_file(query, query->path),
        .path = query->path,
        .prefix = {locked, "locked"},
        .program =
            ctk_format(query->arena, "%s/usr/bin/%s", programs.name, ctk_path_name(query->path)),
    };
    return (locked || ctk_query_fetch_package(query, "", "", &program.prefix, err)) &&
           ctk_table_add(query->rules->table, query->table, &program, NULL, err);
}
