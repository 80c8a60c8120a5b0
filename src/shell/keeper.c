/* The process that stays beside a shell's command. It holds the tree, keeps the overlay where later
 * entries can find it, and answers the uname system call, by which a host program such as CMake
 * would learn the host's architecture. */
#include "internal.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>

typedef struct {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte;
    struct iovec data;
    struct msghdr header;
} message;

static struct msghdr *prepare(message *m)
{
    m->data = (struct iovec){&m->byte, 1};
    m->header = (struct msghdr){.msg_iov = &m->data,
                                .msg_iovlen = 1,
                                .msg_control = m->control,
                                .msg_controllen = sizeof m->control};
    return &m->header;
}

static void send_descriptor(int channel, int fd)
{
    message m = {0};
    struct cmsghdr *rights = CMSG_FIRSTHDR(prepare(&m));
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    sendmsg(channel, &m.header, MSG_NOSIGNAL);
}

static int receive_descriptor(int channel)
{
    message m = {0};
    int fd = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(channel, prepare(&m), 0)) > 0 && CMSG_FIRSTHDR(&m.header))
        memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&m.header)), sizeof fd);
    return fd;
}

static void answer_uname(int listener, const char *arch)
{
    struct seccomp_notif request = {0};
    struct utsname machine;
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
        return;
    uname(&machine);
    snprintf(machine.machine, sizeof machine.machine, "%s", arch);
    struct iovec answer = {&machine, sizeof machine}, place = {.iov_len = sizeof machine};
    memcpy(&place.iov_base, &request.data.args[0], sizeof place.iov_base);
    struct seccomp_notif_resp response = {.id = request.id};
    if (process_vm_writev((pid_t)request.pid, &answer, 1, &place, 1, 0) != sizeof machine)
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

/* The listener hangs up when the last process of the shell is gone. Without one, the keeper lasts
 * as long as the command itself. */
static _Noreturn void keep(const ctk_entry *entry, int channel, int command)
{
    /* Whoever reads the command's output must not wait for this process. */
    const int kept[] = {channel, command, entry->lock, entry->tree_lock, entry->lifeline};
    ctk_close_all_but(kept, CTK_COUNT(kept));
    ctk_layer_hold(entry);
    /* `cache prune` leaves a library that is locked. */
    if (entry->emulator)
        flock(open(entry->emulator, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_SH | LOCK_NB);
    if (chdir("/") != 0 || write(channel, "", 1) != 1)
        _exit(1);
    int listener = receive_descriptor(channel);
    struct pollfd watched = {.fd = listener >= 0 ? listener : command, .events = POLLIN};
    while (watched.fd >= 0 && TEMP_FAILURE_RETRY(poll(&watched, 1, -1)) > 0 && listener >= 0 &&
           watched.revents & POLLIN)
        answer_uname(listener, entry->tree->target->arch);
    if (entry->layer)
        ctk_layer_release(entry);
    _exit(0);
}

bool ctk_entry_start_keeper(const ctk_entry *entry, int *channel, ctk_error *err)
{
    int ends[2];
    char ready;
    if (entry->layer && !ctk_layer_mark_in_use(entry, err))
        return false;
    CTK_SCOPED_FD command = (int)syscall(SYS_pidfd_open, getpid(), 0);
    const int side =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? ctk_fork_detached() : -1;
    if (side < 0)
        return ctk_fail_errno(err, "cannot start the shell");
    if (side == 0)
        keep(entry, ends[1], command);
    close(ends[1]);
    *channel = ends[0];
    return TEMP_FAILURE_RETRY(read(*channel, &ready, 1)) == 1 ||
           ctk_fail(err, CTK_FAILED, "cannot start the shell: no more processes can be made");
}

void ctk_entry_redirect_uname(int channel)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_uname, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {CTK_COUNT(steps), steps};
    struct utsname machine;
    /* Also where the answer is the same, the listener tells the keeper of the shell's end. Before
     * 5.9, it never hangs up. */
    if (uname(&machine) == 0 && ctk_version_within(machine.release, "5.9", NULL)) {
        CTK_SCOPED_FD listener = (int)syscall(
            SYS_seccomp, SECCOMP_SET_MODE_FILTER,
            SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
        if (listener >= 0)
            send_descriptor(channel, listener);
        else
            ctk_debug("the uname system call gives the host's architecture: %s", strerror(errno));
    }
    close(channel);
}
