/* Gives a program the board's files in /proc and /sys, where no mount can put them. It is part of
 * the shim, and of the library for Arm programs. QEMU's -L cannot do this, as it would also
 * redirect /, /proc and /sys themselves. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PATH_SIZE = 512
};

extern const char runtime[] __attribute__((visibility("hidden")));

/* Each of the board's paths has one of these parts, and no directory of this machine's has. */
static const char *const names[] = {
    "cpuinfo",    "device-tree",          "devicetree", "libcuda.so", "libnvidia-ml.so", "midr_el1",
    "nvidia-smi", "nv_boot_control.conf", "osrelease",  "soc0",       "tegra_fuse",      "version"};

static bool may_be_boards(const char *path)
{
    while (*path) {
        const size_t size = strcspn(path, "/");
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (*path == *names[i] && !strncmp(path, names[i], size) && !names[i][size])
                return true;
        path += size + (path[size] == '/');
    }
    return false;
}

/* Installers look with lstat, and must find nothing to replace. REST follows the path. */
static bool only_reads(const char *call, long rest)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const char *mode = (const char *)rest;
    if (!strstr(call, "open"))
        return !strstr(call, "lstat") && !strstr(call, "lxstat");
    return *call == 'f' ? *mode == 'r' && !strchr(mode, '+') : (rest & O_ACCMODE) == O_RDONLY;
}

/* Outside /proc and /sys, a file is only lent to those who read it, until the root has its own. */
static bool redirected(int directory, const char *path, bool reads, char *own)
{
    const int saved = errno;
    char link[32] = "/proc/self/cwd", start[PATH_SIZE] = "";
    if (directory != AT_FDCWD)
        snprintf(link, sizeof link, "/proc/self/fd/%d", directory);
    const bool exists =
        (*path == '/' || syscall(SYS_readlinkat, AT_FDCWD, link, start, sizeof start - 1) > 0) &&
        snprintf(own, PATH_SIZE, "%s/board%s/%s", runtime, start, path) < PATH_SIZE &&
        syscall(SYS_faccessat, AT_FDCWD, own, 0) == 0;
    const bool applies = exists && (strstr(own + strlen(runtime), "/proc/") ||
                                    strstr(own + strlen(runtime), "/sys/") ||
                                    (reads && syscall(SYS_faccessat, directory, path, 0) != 0));
    errno = saved;
    return applies;
}

/* All their arguments and results fit in integer registers, so one prototype serves. */
typedef long function(long, long, long, long, long, long);

static long forward(const char *name, function **next, const long *arguments, int directory,
                    int path)
{
    long words[6];
    memcpy(words, arguments, sizeof words);
    char own[PATH_SIZE];
    if (!*next)
        *next = __extension__(function *) dlsym(RTLD_NEXT, name);
    /* A program may probe for a function that its C library is too old for. */
    if (!*next) {
        errno = ENOSYS;
        return -1;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const char *given = (const char *)words[path];
    if (given && may_be_boards(given)) {
        const bool searches = name[strlen(name) - 1] == 'p' && !strcmp(given, "nvidia-smi");
        if (redirected(directory < 0 ? AT_FDCWD : (int)words[directory],
                       searches ? "/usr/bin/nvidia-smi" : given, only_reads(name, words[path + 1]),
                       own))
            words[path] = (long)own;
    }
    return (*next)(words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* DIRECTORY and PATH are the positions of those arguments. */
#define WRAP(name, directory, path)                                                                \
    function wrapped_##name __asm__(#name);                                                        \
    long wrapped_##name(long a, long b, long c, long d, long e, long f)                            \
    {                                                                                              \
        static function *next;                                                                     \
        long words[] = {a, b, c, d, e, f};                                                         \
        return forward(#name, &next, words, directory, path);                                      \
    }
#define WRAP_BOTH(name, directory, path) WRAP(name, directory, path) WRAP(name##64, directory, path)

WRAP_BOTH(open, -1, 0)
WRAP_BOTH(fopen, -1, 0)
WRAP_BOTH(freopen, -1, 0)
WRAP_BOTH(stat, -1, 0)
WRAP_BOTH(lstat, -1, 0)
WRAP_BOTH(scandir, -1, 0)
WRAP_BOTH(openat, 0, 1)
WRAP_BOTH(fstatat, 0, 1)
WRAP_BOTH(__xstat, -1, 1)
WRAP_BOTH(__lxstat, -1, 1)
WRAP_BOTH(__fxstatat, 1, 2)
WRAP(__open_2, -1, 0)
WRAP(__open64_2, -1, 0)
WRAP(__openat_2, 0, 1)
WRAP(__openat64_2, 0, 1)
WRAP(statx, 0, 1)
WRAP(access, -1, 0)
WRAP(eaccess, -1, 0)
WRAP(euidaccess, -1, 0)
WRAP(faccessat, 0, 1)
WRAP(opendir, -1, 0)
WRAP(chdir, -1, 0)
WRAP(execve, -1, 0)
WRAP(execv, -1, 0)
WRAP(execvp, -1, 0)
WRAP(posix_spawn, -1, 1)
WRAP(posix_spawnp, -1, 1)
WRAP(getxattr, -1, 0)
WRAP(lgetxattr, -1, 0)
WRAP(listxattr, -1, 0)
WRAP(llistxattr, -1, 0)
