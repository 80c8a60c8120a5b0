#include "ctk/shell/qemu.h"

#include "ctk/accel/table.h"
#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/process.h"
#include "ctk/base/version.h"
#include "ctk/catalog/data.h"
#include "ctk/plan/host_programs.h"
#include "ctk/store/cache_prune.h"

#define PROGRAM "usr/bin/qemu-aarch64-static"

ctk_qemu ctk_qemu_of_tree(ctk_arena *arena, const ctk_tree *tree)
{
    const char *version = ctk_locked_qemu_version(tree->target);
    const char *path =
        ctk_has_pure_root(tree->target) ? CTK_SHELL_HOST "/" PROGRAM : CTK_SHELL_ROOT "/" PROGRAM;
    return (ctk_qemu){version ? ctk_tree_path(arena, tree, path) : NULL, version ? version : "0"};
}

/* QEMU answers "qemu-aarch64 version 7.2.22 (...)". */
static const char *ask_version(ctk_arena *arena, const ctk_process *question, ctk_error *err)
{
    static const char label[] = " version ";
    ctk_outcome outcome;
    if (!ctk_process_run(arena, question, &outcome, err))
        return NULL;
    if (!ctk_glob("qemu-* version [0-9]*", outcome.output.data))
        return "0";
    const char *number = strstr(outcome.output.data, label) + strlen(label);
    return ctk_copy_n(arena, number, strspn(number, "0123456789."));
}

ctk_qemu ctk_qemu_on_path(ctk_arena *arena, const ctk_target *target)
{
    const char *name = ctk_format(arena, "qemu-%s", target->arch);
    const char *path = ctk_find_program(arena, name);
    path = path ? path : ctk_find_program(arena, ctk_format(arena, "%s-static", name));
    const ctk_process question = {.argv = CTK_ARGV(arena, path, "--version")};
    ctk_error broken;
    const char *version = path ? ask_version(arena, &question, &broken) : NULL;
    return version ? (ctk_qemu){ctk_absolute_path(arena, path), version} : (ctk_qemu){NULL, "0"};
}

const char *ctk_qemu_registered(ctk_arena *arena, const char *program, ctk_error *err)
{
    const ctk_process question = {.argv = CTK_ARGV(arena, program),
                                  .environment = CTK_ARGV(arena, "QEMU_VERSION=1")};
    return ask_version(arena, &question, err);
}

bool ctk_qemu_is_recent(ctk_qemu qemu)
{
    return ctk_version_within(qemu.version, CTK_QEMU_MINIMUM, NULL);
}

/* Only an x86_64 machine emulates Arm. */
static ctk_host_package fetched_package(const char *system)
{
    return (ctk_host_package){"qemu-user-static", "amd64", system};
}

static bool is_program(const char *path, const void *context)
{
    return ctk_equal(path, context);
}

static const char *fetch_program(ctk_arena *arena, const char *system,
                                 const ctk_store_options *sources, ctk_error *err)
{
    /* The store must be closed before this process becomes the user's program. */
    CTK_SCOPED_ARENA(scratch);
    ctk_catalog catalog;
    ctk_members members;
    /* A download that cannot be kept would be repeated for each program. */
    const char *cache = ctk_cache_directory(&scratch, sources->cache);
    const bool read_only = !ctk_make_directories(cache, err) || access(cache, W_OK) != 0;
    ctk_store_options options = *sources;
    options.offline |= read_only;
    if (!ctk_catalog_open(&scratch, &options, &catalog, err))
        return NULL;
    const ctk_host_package package = fetched_package(system);
    const ctk_filter filter = {.wants = is_program, .context = PROGRAM, .key = PROGRAM};
    if (!ctk_host_package_fetch(&catalog, &package, &filter, &members, err)) {
        if (read_only)
            ctk_error_set(err, CTK_FAILED, "the cache %s is not writable", cache);
        return NULL;
    }
    const char *file = members.count ? ctk_store_member_file(members.items) : NULL;
    if (!file)
        ctk_error_set(err, CTK_FAILED, "its package has no " PROGRAM);
    return file ? ctk_copy(arena, file) : NULL;
}

bool ctk_qemu_upgrade(ctk_arena *arena, const ctk_target *target, const ctk_store_options *sources,
                      ctk_qemu *qemu, ctk_error *err)
{
    if (ctk_qemu_is_recent(*qemu))
        return true;
    if (!ctk_equal(target->arch, "aarch64"))
        return qemu->path || ctk_need_program("qemu-x86_64", "qemu-user", err);
    ctk_strings reasons = {0};
    /* Debian 12's goes first: under QEMU 8 and 9, Ubuntu 22.04's ldconfig is reported to crash. */
    const cJSON *rules = ctk_data(arena, "shell");
    CTK_DATA_EACH (candidate, rules, "fetched_qemu") {
        const char *system = ctk_json_string(candidate, "os");
        const char *path = fetch_program(arena, system, sources, err);
        if (path && access(path, X_OK) == 0) {
            *qemu = (ctk_qemu){path, ctk_json_string(candidate, "version")};
            return true;
        }
        if (!ctk_interrupt_check(err))
            return false;
        CTK_PUSH(arena, reasons,
                 ctk_format(arena, "%s: %s", system,
                            path ? "the cache cannot hold a program" : err->cause));
    }
    const char *why = ctk_join(arena, reasons, "; ");
    if (qemu->path) {
        ctk_note("QEMU %s emulates a CPU below the board's, so code built with -march=native may "
                 "not run here. A newer one cannot be fetched (%s). Name a Debian or Ubuntu "
                 "archive with --mirror or CTK_SYSROOT_MIRROR",
                 ctk_version_series(arena, qemu->version), why);
        return true;
    }
    ctk_fail(err, CTK_FAILED, "qemu-aarch64 is not on PATH, and cannot be fetched (%s)", why);
    return ctk_remedy(
        err, "install the package qemu-user, or name a Debian or Ubuntu archive with --mirror "
             "or CTK_SYSROOT_MIRROR");
}

void ctk_qemu_add_blob(ctk_catalog *catalog, const ctk_target *target, ctk_blobs *blobs)
{
    const char *version = ctk_locked_qemu_version(target);
    if (!ctk_equal(target->arch, "aarch64") || ctk_equal(target->host, target->arch) ||
        (version && ctk_qemu_is_recent((ctk_qemu){.version = version})))
        return;
    ctk_arena *arena = catalog->arena;
    ctk_strings reasons = {0};
    const cJSON *rules = ctk_data(arena, "shell");
    CTK_DATA_EACH (candidate, rules, "fetched_qemu") {
        const char *system = ctk_json_string(candidate, "os");
        const ctk_host_package package = fetched_package(system);
        ctk_blob blob;
        ctk_error err;
        if (ctk_host_package_for_mirror(catalog, &package, &blob, &err)) {
            CTK_PUSH(arena, *blobs, blob);
            return;
        }
        CTK_PUSH(arena, reasons, ctk_format(arena, "%s: %s", system, err.cause));
    }
    ctk_note("the mirror will lack a QEMU to replace one older than %s (%s)", CTK_QEMU_MINIMUM,
             ctk_join(arena, reasons, "; "));
}
