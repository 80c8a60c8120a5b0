/* QEMU runs one program. The kernel must know what to do with the others that it starts. */
#include "ctk/base/fs.h"
#include "ctk/base/version.h"
#include "ctk/catalog/cpus.h"
#include "ctk/run/run.h"
#include "ctk/shell/namespace.h"
#include "ctk/shell/qemu.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

static bool enter(ctk_arena *arena, const ctk_tree *tree, ctk_error *err)
{
    /* An older tree has only the runner, which cannot keep a program's own argv[0]. */
    const char *runner = ctk_tree_path(arena, tree, "share/ctk-sysroot/run-child");
    const bool keeps_name = ctk_is_file(runner);
    if (!keeps_name)
        runner = ctk_tree_path(arena, tree, "bin/aarch64-run");
    const uid_t user = getuid();
    const gid_t group = getgid();
    if (!ctk_make_user_namespace(arena, "starting an Arm program from another", err))
        return false;
    if (ctk_register_arm_interpreter(arena, runner, keeps_name ? "P" : ""))
        return ctk_restore_user(arena, user, group, err);
    ctk_fail(err, CTK_FAILED,
             "starting an Arm program from another needs a private binfmt_misc, "
             "which Linux has from 6.7, and this machine refuses one");
    return ctk_remedy(err, "use a newer kernel");
}

/* A namespace cannot be left, and some systems allow making one but not using it. */
static bool can_enter(ctk_arena *arena, const ctk_tree *tree, ctk_error *err)
{
    ctk_error *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = 1;
    if (shared == MAP_FAILED)
        return ctk_fail_errno(err, "cannot try a user namespace");
    const pid_t child = fork();
    if (child == 0)
        _exit(!enter(arena, tree, shared));
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    *err = *shared;
    munmap(shared, sizeof *shared);
    return status == 0;
}

static bool choose_qemu(ctk_arena *arena, const ctk_tree *tree, const ctk_store_options *sources,
                        ctk_qemu *qemu, ctk_error *err)
{
    /* An older tree's runner takes the one on PATH, whatever it is told. */
    if (!ctk_is_file(ctk_tree_path(arena, tree, "share/ctk-sysroot/qemu.sh"))) {
        *qemu = ctk_qemu_on_path(arena, tree->target);
        return qemu->path ||
               ctk_need_program(ctk_format(arena, "qemu-%s", tree->target->arch), "qemu-user", err);
    }
    *qemu = ctk_qemu_of_tree(arena, tree);
    if (!ctk_qemu_is_recent(*qemu)) {
        const ctk_qemu hosts = ctk_qemu_on_path(arena, tree->target);
        *qemu = hosts.path ? hosts : *qemu;
    }
    return ctk_qemu_upgrade(arena, tree->target, sources, qemu, err);
}

/* REGISTERED is the version of the machine's own QEMU if that will run the children, or NULL. */
static void choose_cpu(ctk_arena *arena, const char *cpu, ctk_qemu qemu, const char *registered)
{
    const char *users = getenv("QEMU_CPU");
    if (!cpu || (users && *users))
        return;
    const char *model = ctk_cpu_qemu(arena, cpu, qemu.version);
    if (registered && ctk_version_compare(registered, qemu.version) < 0) {
        setenv("CTK_SYSROOT_QEMU_CPU", model, true);
        model = ctk_cpu_qemu(arena, cpu, registered);
    }
    setenv("QEMU_CPU", model, true);
}

bool ctk_prepare_runner(const ctk_tree *tree, const ctk_store_options *sources,
                        ctk_error *no_children, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_qemu qemu;
    no_children->status = CTK_OK;
    if (ctk_runs_natively(tree))
        return true;
    if (!choose_qemu(&arena, tree, sources, &qemu, err))
        return false;
    /* This tells the tree's runner that it need not come back here. */
    setenv("CTK_SYSROOT_RUNNING", tree->root, true);
    setenv("CTK_SYSROOT_QEMU", qemu.path, true);
    const bool has_namespace = can_enter(&arena, tree, no_children);
    const char *loader = ctk_tree_path(&arena, tree, CTK_SYSROOT "/lib/ld-linux-aarch64.so.1");
    const char *registered = has_namespace ? NULL : ctk_qemu_registered(&arena, loader, err);
    if (has_namespace || registered)
        no_children->status = CTK_OK;
    choose_cpu(&arena, tree->target->cpu, qemu, registered);
    return !has_namespace || enter(&arena, tree, err);
}
