#include "ctk/plan/host_programs.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/process.h"
#include "ctk/base/version.h"
#include "ctk/plan/resolve.h"
#include "ctk/store/store.h"

#include <sys/statvfs.h>
#include <sys/utsname.h>

static ctk_repositories repositories_of(ctk_arena *arena, const ctk_host_package *package)
{
    return ctk_repositories_read(arena, ctk_data(arena, ctk_path_join(arena, "os", package->os)));
}

static bool find_package(ctk_catalog *catalog, const ctk_host_package *package, ctk_blob *blob,
                         ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    ctk_resolver resolver = {0};
    const ctk_repositories repositories = repositories_of(arena, package);
    CTK_EACH (repository, repositories)
        if (ctk_strings_have(repository->architectures, package->architecture) &&
            !ctk_apt_read(catalog, repository, (ctk_source_configs){0}, package->architecture,
                          &resolver.indexes, err))
            return false;
    const ctk_packages versions = ctk_resolver_candidates(arena, &resolver, package->name);
    if (!versions.count)
        return ctk_fail(err, CTK_UNREACHABLE, "no repository has %s for %s", package->name,
                        package->architecture);
    return ctk_package_blob(arena, versions.items[0], blob, err);
}

bool ctk_host_package_for_mirror(ctk_catalog *catalog, const ctk_host_package *package,
                                 ctk_blob *blob, ctk_error *err)
{
    return find_package(catalog, package, blob, err) &&
           (ctk_store_has(catalog->store, blob) ||
            ctk_fail(err, CTK_UNREACHABLE, "the source lacks the file of %s", package->name));
}

bool ctk_host_package_fetch(ctk_catalog *catalog, const ctk_host_package *package,
                            const ctk_filter *filter, ctk_members *members, ctk_error *err)
{
    ctk_arena *arena = catalog->arena;
    ctk_store *store = catalog->store;
    const ctk_repositories repositories = repositories_of(arena, package);
    const char *address = ctk_store_address(store, repositories.items->source, "");
    const char *key = ctk_format(arena, "host package %s:%s", package->name, package->architecture);
    CTK_EACH (each, repositories)
        key = ctk_format(arena, "%s %s/%s/%s", key, each->source, each->path, each->suite);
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
    const bool found = find_package(catalog, package, &blob, err);
    blob.filter = filter;
    if (found && ctk_store_unpack(store, &blob, 1, members, err)) {
        ctk_store_remember_blobs(store, key, (ctk_blobs){&blob, 1, 0});
        return true;
    }
    if (ctk_is_outage(address, err))
        ctk_store_remember_outage(store, address);
    return false;
}

static const cJSON *rules_of(ctk_arena *arena, const char *name)
{
    return ctk_json_get(ctk_data(arena, "host-programs"), name);
}

/* A later OS stands in for one whose build of the program is too old, or that a lockfile names and
 * this release lacks. */
static ctk_host_package package_for(ctk_arena *arena, const cJSON *rules, const ctk_target *target,
                                    const char *host)
{
    const char *os =
        ctk_strings_have(ctk_data_names(arena, "os"), target->os) ? target->os : "none";
    return (ctk_host_package){NULL, ctk_debian_architecture(host),
                              ctk_json_string_or(ctk_json_get(rules, "instead_of"), os, os)};
}

/* Each program answers "NAME VERSION". */
static bool is_too_old(ctk_arena *arena, const char *path, const char *minimum)
{
    const ctk_process question = {.argv = CTK_ARGV(arena, path, "--version")};
    ctk_outcome outcome;
    ctk_error unused;
    if (!ctk_process_run(arena, &question, &outcome, &unused))
        return false;
    const ctk_strings words = ctk_split(arena, outcome.output.data, " \n");
    return words.count > 1 && ctk_version_compare(words.items[1], minimum) < 0;
}

static bool is_program_or_library(const char *path, const void *program)
{
    return ctk_equal(path, program) || ctk_glob("*-linux-gnu/l*.so*", path);
}

/* Puts the package's files side by side in DIRECTORY. */
static bool unpack(ctk_catalog *catalog, const ctk_host_package *package, const char *name,
                   int directory, ctk_error *err)
{
    const char *program = ctk_path_join(catalog->arena, "usr/bin", name);
    const ctk_filter filter = {.wants = is_program_or_library,
                               .context = program,
                               .key = ctk_format(catalog->arena, "%s and libraries", program)};
    ctk_members members;
    if (!ctk_host_package_fetch(catalog, package, &filter, &members, err))
        return false;
    CTK_EACH (member, members) {
        const char *file = ctk_path_name(member->path);
        if (!member->symlink &&
            !ctk_store_write_member(catalog->store, member, directory, file, err))
            return false;
        if (member->symlink && symlinkat(ctk_path_name(member->symlink), directory, file) != 0)
            return ctk_fail_errno(err, "cannot unpack %s", member->path);
    }
    return true;
}

static bool fetch(ctk_arena *arena, const char *name, const ctk_target *target,
                  const ctk_store_options *sources, ctk_strings *argv, ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_catalog catalog;
    const char *directory;
    if (!ctk_catalog_open(&scratch, sources, &catalog, err) ||
        !ctk_temporary_directory(arena, &directory, err))
        return false;
    struct statvfs disk;
    if (statvfs(directory, &disk) == 0 && (disk.f_flag & ST_NOEXEC))
        return ctk_fail(err, CTK_FAILED, "TMPDIR must name a directory that is not mounted noexec");
    struct utsname host;
    uname(&host);
    CTK_SCOPED_FD fd = ctk_open(directory, O_PATH | O_DIRECTORY, 0);
    const cJSON *rules = rules_of(&scratch, name);
    ctk_host_package package = package_for(&scratch, rules, target, host.machine);
    CTK_DATA_EACH (each, rules, "packages") {
        package.name = each->valuestring;
        if (!unpack(&catalog, &package, name, fd, err))
            return false;
    }
    const char *loader =
        ctk_equal(host.machine, "x86_64") ? "ld-linux-x86-64.so.2" : "ld-linux-aarch64.so.1";
    /* The directory's own name may hold a colon. */
    *argv = CTK_ARGV(arena, ctk_path_join(arena, directory, loader), "--library-path", "$ORIGIN",
                     ctk_path_join(arena, directory, name));
    return true;
}

bool ctk_host_program(ctk_arena *arena, const char *name, const ctk_target *target,
                      const ctk_store_options *sources, ctk_strings *argv, ctk_error *err)
{
    const cJSON *rules = rules_of(arena, name);
    const char *minimum = ctk_json_string(rules, "minimum");
    const char *own = ctk_find_program(arena, name);
    *argv = CTK_ARGV(arena, own);
    if ((own && !is_too_old(arena, own, minimum)) || fetch(arena, name, target, sources, argv, err))
        return true;
    if (!ctk_interrupt_check(err))
        return false;
    if (own) {
        ctk_note("%s is older than %s, and a newer one cannot be fetched: %s", own, minimum,
                 err->cause);
        return true;
    }
    if (err->status != CTK_CORRUPT)
        err->status = CTK_FAILED;
    ctk_error_prefix(err, "%s is not on PATH, and cannot be fetched", name);
    return ctk_remedy(err,
                      "install the package %s, or name an archive of the tree's OS with --mirror "
                      "or CTK_SYSROOT_MIRROR",
                      ctk_json_strings(arena, rules, "packages").items[0]);
}

void ctk_host_program_add_blobs(ctk_catalog *catalog, const char *name, const ctk_target *target,
                                ctk_blobs *blobs)
{
    const cJSON *rules = rules_of(catalog->arena, name);
    ctk_host_package package = package_for(catalog->arena, rules, target, target->host);
    const size_t before = blobs->count;
    CTK_DATA_EACH (each, rules, "packages") {
        package.name = each->valuestring;
        ctk_blob blob;
        ctk_error err;
        if (!ctk_host_package_for_mirror(catalog, &package, &blob, &err)) {
            ctk_note("the mirror will lack %s, for hosts that have none (%s)", name, err.cause);
            blobs->count = before;
            return;
        }
        CTK_PUSH(catalog->arena, *blobs, blob);
    }
}
