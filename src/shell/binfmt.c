/* Running the target's programs under QEMU, without touching the machine's own binfmt_misc. */
#include "internal.h"

#include "ctk/base/fs.h"
#include "ctk/base/log.h"
#include "ctk/catalog/cpus.h"
#include "ctk/shell/diagnosis.h"

#include <stdlib.h>
#include <sys/mount.h>

#define TABLE "/proc/sys/fs/binfmt_misc"
/* A little-endian 64-bit ELF program or shared object for machine 0xb7, of any OS ABI. */
#define MAGIC                                                                                      \
    "\\x7fELF\\x02\\x01\\x01\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x02\\x00\\xb7\\x00"
#define MASK                                                                                       \
    "\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\x00\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\xfe\\xff\\" \
    "xff\\xff"

/* This runs in our own user namespace, where the mount is a new table from Linux 6.7 and fails
 * before. So the write never reaches the machine's table. */
bool ctk_register_arm_interpreter(ctk_arena *arena, const char *interpreter, const char *flags)
{
    if (mount("binfmt_misc", TABLE, "binfmt_misc", 0, NULL) != 0)
        return false;
    CTK_SCOPED_FD table = open(TABLE "/register", O_WRONLY | O_CLOEXEC);
    /* The first character separates the fields, and a path may hold a colon. */
    const char *rule =
        ctk_format(arena, "\tctk-sysroot\tM\t\t%s\t%s\t%s\t%s", MAGIC, MASK, interpreter, flags);
    return write(table, rule, strlen(rule)) > 0 || errno == EEXIST;
}

/* Fails with what the machine's own QEMU said. */
static bool try_machines_qemu(ctk_arena *arena, const char *program, const char *version,
                              ctk_error *err)
{
    const ctk_process probe = {.argv = CTK_ARGV(arena, program, "LONG_BIT")};
    ctk_outcome outcome;
    if (!ctk_process_run(arena, &probe, &outcome, err))
        return false;
    if (outcome.status == 0)
        return true;
    ctk_fail(err, CTK_FAILED, "this machine's registered QEMU %s cannot run %s (status %d): %s",
             version, program, outcome.status, ctk_trim(arena, outcome.errors.data));
    return ctk_remedy(err, "unset QEMU_CPU if you set it, update qemu-user-static on the host, or "
                           "use Linux 6.7, where the shell brings its own QEMU");
}

bool ctk_entry_check_qemu(const ctk_entry *entry, ctk_error *err)
{
    static const char program[] = "/usr/bin/getconf";
    ctk_arena *arena = entry->arena;
    const char *cpu = entry->tree->target->cpu;
    const bool is_registered = entry->has_binfmt;
    const char *version =
        is_registered ? entry->qemu.version : ctk_qemu_registered(arena, program, err);
    if (!version) {
        ctk_context(err, "Arm programs cannot run in the shell: " CTK_BINFMT_LACK);
        return ctk_remedy(err, CTK_BINFMT_REMEDY);
    }
    /* Any other value is the user's. */
    if (ctk_equal(getenv("QEMU_CPU"), ctk_cpu_qemu(arena, cpu, CTK_QEMU_MINIMUM)))
        setenv("QEMU_CPU", ctk_cpu_qemu(arena, cpu, version), true);
    if (!is_registered && !ctk_qemu_is_recent((ctk_qemu){.version = version}))
        ctk_note("this machine's registered QEMU %s emulates a CPU below the board's, so "
                 "-march=native is refused here; it needs QEMU %s or Linux 6.7",
                 version, CTK_QEMU_MINIMUM);
    return is_registered || try_machines_qemu(arena, program, version, err);
}
