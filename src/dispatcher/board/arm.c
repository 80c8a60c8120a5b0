/* With paths.c, the library that every Arm program loads. The tree's compiler builds it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The runtime directory's path in the root. */
#ifndef RUNTIME
#define RUNTIME "/run/ctk-sysroot"
#endif

__attribute__((visibility("hidden"))) const char runtime[] = RUNTIME;

static bool restore(const char *name)
{
    char *value = getenv(name);
    char *own = value ? strstr(value, RUNTIME "/") : NULL;
    if (own && own == value)
        unsetenv(name);
    else if (own)
        own[-1] = '\0';
    return own != NULL;
}

/* Neither the program nor its children see what the dispatcher has added for the loader, or for the
 * emulator, which starts before this library. */
__attribute__((constructor)) static void restore_environment(void)
{
    if (restore("LD_PRELOAD"))
        unsetenv("CTK_EMULATOR_QUERIES_ONLY");
    restore("LD_LIBRARY_PATH");
}

/* The dispatcher is a host program, so its call reaches the kernel. Gives an error number. */
static int set_outside_qemu(int socket, int level, int name, const void *value, socklen_t size)
{
    static char *const argv[] = {RUNTIME "/dispatcher", "--setsockopt", NULL};
    const int option[] = {socket, level, name};
    int ends[2], error = ENOPROTOOPT;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    const bool sent = send(ends[0], option, sizeof option, MSG_DONTWAIT) >= 0 &&
                      send(ends[0], value, size, MSG_DONTWAIT) >= 0;
    /* Not fork, which would run the program's handlers. */
    const long child = sent ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : -1;
    if (child == 0) {
        fcntl(socket, F_SETFD, 0);
        dup2(ends[1], STDERR_FILENO);
        execve(argv[0], argv, argv + 2);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    /* Not the exit status: the program may reap all its children. */
    if (child > 0 && TEMP_FAILURE_RETRY(read(ends[0], &error, sizeof error)) >= 0)
        TEMP_FAILURE_RETRY(waitpid((pid_t)child, NULL, 0));
    close(ends[0]);
    return error;
}

/* QEMU refuses the options that it does not know, such as IP_MULTICAST_IF, which DDS needs. */
int setsockopt(int socket, int level, int name, const void *value, socklen_t size)
{
    if (syscall(SYS_setsockopt, socket, level, name, value, size) == 0)
        return 0;
    if (errno == ENOPROTOOPT)
        errno = set_outside_qemu(socket, level, name, value, size);
    return errno ? -1 : 0;
}
