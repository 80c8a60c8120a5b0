#include "internal.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/tree/identity.h"

#include <stdlib.h>
#include <sys/utsname.h>

/* As a shell has them. */
enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127
};

bool ctk_shell_require(const ctk_tree *tree, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (!ctk_strings_have(tree->target->components, CTK_SHELL_COMPONENT)) {
        ctk_fail(err, CTK_USAGE, "the tree %s has no shell", tree->root);
        return ctk_remedy(err, "assemble it again with --with shell added to its request, or in a "
                               "project run `ctk-sysroot add --with shell`");
    }
    if (ctk_is_directory(ctk_tree_path(&arena, tree, CTK_SHELL_ROOT "/usr/bin")) &&
        ctk_tree_identity(&arena, tree->root, NULL))
        return true;
    ctk_fail(err, CTK_FAILED, "the tree %s has lost the files of its shell", tree->root);
    return ctk_remedy(err, "assemble it again: ctk-sysroot --lock TREE/" CTK_LOCK_FILE " -o TREE");
}

static bool check_host(const ctk_target *target, ctk_error *err)
{
    struct utsname machine;
    if (uname(&machine) == 0 && !ctk_equal(machine.machine, target->host)) {
        ctk_fail(err, CTK_USAGE, "the tree's compilers are for %s hosts, and this machine is %s",
                 target->host, machine.machine);
        return ctk_remedy(err, "assemble the tree with --host %s", machine.machine);
    }
    return true;
}

static void use_environment(const ctk_entry *entry)
{
    clearenv();
    if (!entry->overlay)
        setenv("PYTHONPYCACHEPREFIX", CTK_BYTECODE_CACHE, 1);
    CTK_EACH (variable, entry->environment)
        putenv(ctk_copy(entry->arena, *variable));
}

/* On a board, the user's ~/.bashrc does this. */
static bool set_up_ros(const ctk_entry *entry, ctk_error *err)
{
    if (!ctk_is_file("/" CTK_ROS_SETUP))
        return true;
    const ctk_process script = {.argv = CTK_ARGV(entry->arena, "/bin/sh", "-c",
                                                 ". /" CTK_ROS_SETUP " >&2 && /usr/bin/env -0"),
                                .directory = entry->directory};
    ctk_outcome outcome;
    if (!ctk_process_run(entry->arena, &script, &outcome, err))
        return false;
    if (outcome.status) {
        ctk_fail(err, CTK_FAILED, "ROS's setup.sh failed: %s",
                 ctk_trim(entry->arena, outcome.errors.data));
        return ctk_remedy(err, CTK_LAYER_REMEDY);
    }
    const char *end = outcome.output.data + outcome.output.size;
    for (const char *at = outcome.output.data; at < end; at += strlen(at) + 1)
        putenv(ctk_copy(entry->arena, at));
    return true;
}

static bool become_command(const ctk_entry *entry, int *status, ctk_error *err)
{
    ctk_process process = {.argv = entry->options->command, .directory = entry->directory};
    /* The host's ~/.bashrc would bring the host's settings back in. */
    if (!process.argv.count)
        process.argv =
            CTK_ARGV(entry->arena, "bash", entry->home_is_shared ? "--rcfile" : NULL, "/dev/null");
    if (entry->options->timings && entry->cross)
        ctk_entry_run_timed(entry, process);
    ctk_process_exec(&process, err);
    *status = errno == ENOENT || errno == ENOTDIR ? NOT_FOUND : CANNOT_RUN;
    if (*status == NOT_FOUND && strpbrk(process.argv.items[0], " =;|&"))
        return ctk_remedy(err,
                          "the first word after -- must be a program; for a whole command line, "
                          "write -- bash -c 'LINE'");
    if (*status == NOT_FOUND && strchr(process.argv.items[0], '/'))
        return ctk_remedy(
            err, "check the path; a directory of this machine is in the shell only with --bind");
    return *status == NOT_FOUND && ctk_remedy(err, "the shell has its own programs: install the "
                                                   "package that holds this one with apt, or "
                                                   "assemble the tree with --package");
}

bool ctk_shell_enter(ctk_arena *arena, const ctk_tree *tree, const ctk_shell_options *options,
                     int *status, ctk_error *err)
{
    if (!ctk_shell_require(tree, err) || !check_host(tree->target, err))
        return false;
    ctk_entry entry = {
        .arena = arena,
        .tree = tree,
        .options = options,
        .cross = !ctk_equal(tree->target->host, tree->target->arch),
        .locked_root = ctk_tree_path(arena, tree, CTK_SHELL_ROOT),
        .uid = getuid(),
        .gid = getgid(),
        .is_pure = ctk_has_pure_root(tree->target),
        .qemu = ctk_qemu_of_tree(arena, tree),
        .lock = -1,
        .lifeline = -1,
    };
    int keeper = -1;
    if (!ctk_tree_hold_for_shell(tree->root, &entry.tree_lock, err) ||
        (entry.cross &&
         !ctk_qemu_upgrade(arena, tree->target, &options->sources, &entry.qemu, err)))
        return false;
    if (!ctk_entry_read_host(&entry, err) || !ctk_entry_open_layer(&entry, err))
        return false;
    ctk_entry_complete_binds(&entry);
    if (!ctk_entry_plan_protection(&entry, err) || !ctk_entry_find_emulator(&entry, err))
        return false;
    if (entry.cross && entry.is_pure && !options->no_host_builds)
        ctk_entry_start_server(&entry);
    if (!ctk_entry_make_namespaces(&entry, err) || !ctk_entry_start_keeper(&entry, &keeper, err) ||
        !ctk_entry_join_sandbox(&entry, err) || !ctk_entry_protect_kernel(&entry, err))
        return false;
    use_environment(&entry);
    if (entry.cross && !ctk_entry_check_qemu(&entry, err))
        return false;
    ctk_entry_redirect_uname(keeper);
    ctk_entry_ignore_owners(&entry);
    if (!ctk_entry_configure(&entry, err) || !ctk_entry_explain_missing_apt(&entry, err))
        return false;
    ctk_entry_put_host_settings(&entry);
    if (!ctk_entry_protect(&entry, err) || !ctk_restore_user(arena, entry.uid, entry.gid, err))
        return false;
    return set_up_ros(&entry, err) && ctk_entry_run_setup(&entry, err) &&
           ctk_interrupt_check(err) && become_command(&entry, status, err);
}
