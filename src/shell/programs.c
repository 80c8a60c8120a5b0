/* What starts the root's programs: the dispatcher's runtime directory, and its stubs. The kernel
 * hands Arm programs to the dispatcher where it has a private binfmt_misc. Elsewhere each program
 * with a host build needs a stub, as the tree's CUDA programs always do. */
#include "internal.h"

#include "ctk/accel/board.h"
#include "ctk/accel/runtime.h"
#include "ctk/accel/server.h"
#include "ctk/accel/table.h"
#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/rootfs/board.h"

#include <stdio.h>
#include <sys/mount.h>

static const char *in_runtime(const ctk_entry *entry, const char *name)
{
    return ctk_path_join(entry->arena, entry->runtime, name);
}

static void lend(ctk_entry *entry, const char *source, const char *name)
{
    CTK_PUSH(entry->arena, entry->binds,
             {.source = source, .destination = ctk_path_join(entry->arena, CTK_SHELL_RUN, name)});
}

void ctk_entry_start_server(ctk_entry *entry)
{
    const ctk_tree *tree = entry->tree;
    const ctk_server_options options = {
        .locked = ctk_tree_path(entry->arena, tree, CTK_SHELL_HOST),
        .owner = tree->root,
        .store = entry->options->sources,
        .keys = tree->target->sources,
        .locations = tree->lock.sources,
    };
    const char *fetched;
    ctk_error err;
    if (ctk_server_start(entry->arena, &options, &fetched, &entry->lifeline, &err))
        lend(entry, fetched, "fetched");
    else
        ctk_note("what is installed in the shell will run under QEMU: %s", err.cause);
}

static bool write_table(const ctk_entry *entry, const char *directory, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *table = ctk_path_join(&arena, directory, "table");
    ctk_record record;
    ctk_locked_programs programs;
    if (!ctk_make_directories(table, err) ||
        !ctk_record_load(&arena, entry->tree->root, &record, err) ||
        !ctk_table_add_locked(&arena, entry->tree, &record, false, table, &programs, err) ||
        !ctk_board_library_build(entry->tree, CTK_SHELL_RUN,
                                 ctk_path_join(&arena, directory, "board.so"), err))
        return false;
    if (!entry->has_binfmt)
        ctk_strings_append(&arena, &programs.cuda, programs.arm);
    return ctk_runtime_write_stubs(ctk_path_join(&arena, directory, "stubs"), CTK_SHELL_RUN,
                                   programs.cuda, err);
}

/* That takes longer than all the rest of an entry, so the layer keeps the result. */
static const char *find_table(const ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    const char *all = entry->layer ? ctk_layer_path(entry, "programs") : entry->runtime;
    const char *inputs = ctk_format(arena, "%s %s %d", entry->assembly ? entry->assembly : "",
                                    ctk_runtime_identity(arena), entry->has_binfmt);
    const char *directory = ctk_path_join(arena, all, ctk_hash_bytes(ctk_bytes_of(inputs)).hex);
    const char *unfinished = ctk_path_join(arena, all, "new");
    if (ctk_is_directory(directory))
        return directory;
    const bool is_unused = entry->layer && ctk_layer_user(entry->lock) < 0;
    if (!ctk_remove_all(is_unused ? all : unfinished, err) || !write_table(entry, unfinished, err))
        return NULL;
    if (rename(unfinished, directory) == 0)
        return directory;
    ctk_error_set_file(err, "write", directory);
    return NULL;
}

static bool add_locked_builds(ctk_entry *entry, ctk_error *err)
{
    const char *directory = find_table(entry, err), *originals = in_runtime(entry, "root");
    if (!directory || !ctk_make_directories(originals, err))
        return false;
    /* Not recursive, so it shows no stub that is mounted later. */
    if (mount(entry->locked_root, originals, NULL, MS_BIND, NULL) != 0)
        return ctk_fail_errno(err, "cannot mount %s", entry->locked_root);
    entry->stubs = ctk_path_join(entry->arena, directory, "stubs");
    lend(entry, originals, "root");
    lend(entry, ctk_path_join(entry->arena, directory, "table"), "table");
    lend(entry, ctk_tree_path(entry->arena, entry->tree, CTK_SHELL_HOST), "locked");
    lend(entry, ctk_path_join(entry->arena, directory, "board.so"), "board.so");
    return ctk_runtime_add_preload(entry->runtime, "board.so", "../../board.so", err);
}

bool ctk_entry_prepare_programs(ctk_entry *entry, ctk_error *err)
{
    const ctk_target *target = entry->tree->target;
    const ctk_runtime_options options = {
        .inside = CTK_SHELL_RUN,
        .cpu = target->cpu,
        .qemu_version = entry->qemu.version,
        .release = ctk_board_kernel(entry->arena, target),
        .no_host_builds = entry->options->no_host_builds,
        .timings = entry->options->timings,
    };
    /* Any directory that every tree has would do: only this namespace sees the mount. */
    entry->runtime = ctk_path_join(entry->arena, entry->locked_root, "run");
    if (mount("tmpfs", entry->runtime, "tmpfs", 0, "mode=755") != 0)
        return ctk_fail_errno(err, "cannot mount a tmpfs at %s", entry->runtime);
    if (!ctk_runtime_install(entry->runtime, &options, err) ||
        !ctk_runtime_add_board(entry->runtime, target, ctk_core_count(), err))
        return false;
    lend(entry, entry->qemu.path, "qemu");
    /* By path, as open shells share the table, and each must get its own dispatcher. */
    entry->has_binfmt =
        ctk_register_arm_interpreter(entry->arena, CTK_SHELL_RUN "/dispatcher", "P");
    return !entry->is_pure || add_locked_builds(entry, err);
}

bool ctk_entry_mount_stubs(const ctk_entry *entry, ctk_error *err)
{
    ctk_files files = {0};
    if (entry->stubs && !ctk_walk(entry->arena, entry->stubs, &files, err))
        return false;
    CTK_EACH (file, files) {
        const char *path = ctk_path_join(entry->arena, entry->locked_root, file->path);
        if (S_ISREG(file->status.st_mode) &&
            mount(in_runtime(entry, "dispatcher"), path, NULL, MS_BIND, NULL) != 0)
            return ctk_fail_errno(err, "cannot mount a stub at %s", path);
    }
    return true;
}

void ctk_entry_run_timed(const ctk_entry *entry, ctk_process process)
{
    static const char log[] = CTK_SHELL_RUN "/timings";
    ctk_outcome outcome;
    ctk_error reported_later;
    /* Other entries wait for this lock, which an exec would have closed. */
    close(entry->lock);
    process.passthrough = true;
    /* What entering ran is not the command's. */
    close(open(log, O_WRONLY | O_TRUNC | O_CLOEXEC));
    if (!ctk_process_run(entry->arena, &process, &outcome, &reported_later))
        return;
    ctk_runtime_print_timings(log);
    _exit(outcome.status);
}
