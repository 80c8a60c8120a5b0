/* An ordinary user's namespace has one user and one group, so the kernel refuses every other owner.
 * `sudo tar x`, `sudo cp -a` and `sudo dpkg -i` all set owners, and would fail. So would
 * the maintainer scripts that change user or make a device. */
#include "internal.h"

#include "ctk/base/log.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define HOST_ARCH AUDIT_ARCH_X86_64
#else
#define HOST_ARCH AUDIT_ARCH_AARCH64
#endif

#define SUCCEED_AT(call)                                                                           \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO)

void ctk_entry_ignore_owners(const ctk_entry *entry)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, HOST_ARCH, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        SUCCEED_AT(SYS_fchownat),
        SUCCEED_AT(SYS_fchown),
#ifdef SYS_chown
        SUCCEED_AT(SYS_chown),
        SUCCEED_AT(SYS_lchown),
#endif
        SUCCEED_AT(SYS_setuid),
        SUCCEED_AT(SYS_setgid),
        SUCCEED_AT(SYS_setreuid),
        SUCCEED_AT(SYS_setregid),
        SUCCEED_AT(SYS_setresuid),
        SUCCEED_AT(SYS_setresgid),
        SUCCEED_AT(SYS_setgroups),
        /* Only for a device: a pipe can really be made. */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mknodat, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, S_IFCHR, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {CTK_COUNT(steps), steps};
    /* Root has all IDs, except in a namespace that another user made. */
    const ctk_strings map =
        ctk_split(entry->arena, ctk_optional_text(entry->arena, "/proc/self/uid_map"), " \n");
    if (map.count == 3 && ctk_equal(map.items[2], "1") &&
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) != 0)
        ctk_debug("files cannot be given to other owners: %s", strerror(errno));
}
