/* Asking for a host build. The request is the program's path. The answer, if there is one before
 * the end, is a command to run in the root, whose output goes back. */
#include "dispatcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    COMMAND_LIMIT = 8192
};

static void run_command(const call *c, long channel, const char *command)
{
    const long child = CALL(fork, 0);
    if (child == 0) {
        const char *const argv[] = {"sh", "-c", command, NULL};
        CALL(dup2, channel, 1);
        CALL(fcntl, 1, F_SETFD, 0);
        const long nothing = CALL(open, "/dev/null", O_RDWR);
        CALL(dup2, nothing, 0);
        CALL(dup2, nothing, 2);
        CALL(execve, "/bin/sh", argv, appended(c->environment, "CTK_SYSROOT_NO_FETCH=1").items);
        CALL(exit_group, 127);
    }
    while (child > 0 && CALL(wait4, child, 0) == -EINTR)
        continue;
    CALL(shutdown, channel, SHUT_WR);
}

static void converse(const call *c, long channel, const char *request)
{
    char *command = allocate(COMMAND_LIMIT);
    long size = 0, got;
    CALL(sendto, channel, request, length(request) + 1, MSG_NOSIGNAL);
    while ((got = CALL(read, channel, command + size, COMMAND_LIMIT - 1 - size)) > 0) {
        size += got;
        if (!command[size - 1])
            run_command(c, channel, command);
    }
}

static bool ask(const call *c, const char *request)
{
    const char *path = JOIN(runtime, "/fetched/socket");
    struct sockaddr_un *address = allocate(sizeof *address);
    if (variable(c, "CTK_SYSROOT_NO_FETCH") || length(path) >= sizeof address->sun_path)
        return false;
    address->sun_family = AF_UNIX;
    copy(address->sun_path, path, length(path));
    const long channel = CALL(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC);
    const bool connected = CALL(connect, channel, address, sizeof *address) == 0;
    if (connected)
        converse(c, channel, request);
    CALL(close, channel);
    return connected;
}

void ask_for_host_build(const call *c, const identity *file)
{
    const char *mark = JOIN(runtime, "/asked/", file->key);
    if (matches(field(c->settings, "ask "), c->path) && CALL(access, mark, F_OK) != 0 &&
        ask(c, c->path))
        CALL(close, CALL(open, mark, O_WRONLY | O_CREAT, 0644));
}

/* These files say which distribution, board and CUDA a root has. */
void enter_runtime_of_root(call *c)
{
    const list files = WORDS("/etc/os-release", "/var/lib/dpkg/status", "/etc/nv_tegra_release",
                             "/usr/local/cuda/version.json");
    const char *name = "root";
    for (size_t i = 0; i < files.count; i++) {
        struct stat status = {0};
        CALL(stat, files.items[i], &status);
        name = JOIN(name, "-", decimal(status.st_ino), "-",
                    decimal((uint64_t)(status.st_ctime * 1000000000 + status.st_ctim.tv_nsec)));
    }
    const char *path = JOIN(runtime, "/fetched/", name);
    if (CALL(access, path, F_OK) != 0)
        ask(c, name);
    const char *own = read_text(path);
    if (!own)
        fail("the build cannot have its board, so no more programs start", 1);
    copy(runtime, own, length(own) + 1);
    c->settings = read_text(JOIN(runtime, "/settings"));
}
