/* The shell's view of the file system, which bubblewrap builds. */
#include "internal.h"

#include "ctk/base/process.h"
#include "ctk/plan/host_programs.h"
#include "ctk/rootfs/shell_root.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

typedef struct {
    const ctk_entry *entry;
    ctk_strings argv;
    CTK_VECTOR(int) descriptors;
} sandbox;

#define ADD(box, ...)                                                                              \
    ctk_strings_append((box)->entry->arena, &(box)->argv,                                          \
                       CTK_ARGV((box)->entry->arena, __VA_ARGS__))

static void add_file(sandbox *box, const char *path, const char *text)
{
    int fd = memfd_create("file", 0);
    if (fd < 0)
        return;
    CTK_PUSH(box->entry->arena, box->descriptors, fd);
    if (pwrite(fd, text, strlen(text), 0) >= 0)
        ADD(box, "--ro-bind-data", ctk_format(box->entry->arena, "%d", fd), path);
}

static const char *locked(const ctk_entry *entry, const char *path)
{
    return ctk_format(entry->arena, "%s%s", entry->locked_root, path);
}

/* The loader finds what is installed only through its cache, so that one file is the layer's. */
static bool add_writable_loader_cache(sandbox *box, ctk_error *err)
{
    const ctk_entry *entry = box->entry;
    const char *own = ctk_layer_path(entry, "upper/etc/ld.so.cache");
    const char *real = ctk_format(entry->arena, "%s/ldconfig", CTK_SHELL_RUN);
    ADD(box, "--bind", own, "/etc/ld.so.cache", "--ro-bind", locked(entry, "/usr/sbin/ldconfig"),
        real, "--ro-bind", locked(entry, "/usr/lib/ctk-sysroot/ldconfig-in-place"),
        "/usr/sbin/ldconfig");
    return ctk_is_file(own) || (ctk_make_directories(ctk_path_parent(entry->arena, own), err) &&
                                ctk_copy_file(locked(entry, "/etc/ld.so.cache"), own, 0644, err));
}

/* Without overlayfs, /usr/local is the layer's, with the tree's CUDA mounted in it. */
static bool add_writable_usr_local(sandbox *box, ctk_error *err)
{
    const ctk_entry *entry = box->entry;
    const char *own = ctk_layer_path(entry, "upper/usr/local");
    ctk_strings names;
    if (!ctk_make_directories(own, err) ||
        !ctk_list_directory(entry->arena, locked(entry, "/usr/local"), &names, err))
        return false;
    ADD(box, "--bind", own, "/usr/local");
    CTK_EACH (name, names) {
        const char *path = ctk_path_join(entry->arena, "/usr/local", *name);
        const char *target = ctk_read_link(entry->arena, locked(entry, path));
        const ctk_strings inside = ctk_optional_names(entry->arena, locked(entry, path));
        const char *copy = ctk_path_join(entry->arena, own, *name);
        /* The tree may have another CUDA release now. */
        if (target && entry->is_new_tree && ctk_read_link(entry->arena, copy))
            unlink(copy);
        if (target && symlink(target, copy) != 0 && errno != EEXIST)
            return ctk_fail_errno(err, "cannot write to %s", own);
        if (!target && inside.count)
            ADD(box, "--ro-bind", locked(entry, path), path);
        else if (!target)
            ADD(box, "--dir", path);
    }
    return true;
}

static bool lacks(const ctk_entry *entry, const char *directory, const char *mount_point)
{
    return ctk_path_is_inside(mount_point, directory) &&
           access(locked(entry, mount_point), F_OK) != 0;
}

static bool needs_mount_point(const ctk_entry *entry, const char *directory)
{
    CTK_EACH (bind, entry->binds)
        if (bind->writable && lacks(entry, directory, bind->destination))
            return true;
    return lacks(entry, directory, entry->home);
}

/* bubblewrap can make mount points only in its own tmpfs. So the top level, and each directory on
 * the way to one such as /usr/src/app, is made there and filled entry by entry. */
static bool add_entries(sandbox *box, const char *directory, ctk_error *err)
{
    const ctk_entry *entry = box->entry;
    ctk_strings names;
    if (!ctk_list_directory(entry->arena, locked(entry, directory), &names, err))
        return false;
    if (*directory)
        ADD(box, "--dir", directory);
    CTK_EACH (name, names) {
        const char *path = ctk_format(entry->arena, "%s/%s", directory, *name);
        const char *target = ctk_read_link(entry->arena, locked(entry, path));
        bool is_own = !target && ctk_is_directory(locked(entry, path)) &&
                      (needs_mount_point(entry, path) || !ctk_entry_would_hide(entry, path));
        if (target)
            ADD(box, "--symlink", target, path);
        else if (!is_own)
            ADD(box, "--ro-bind", locked(entry, path), path);
        else if (!add_entries(box, path, err))
            return false;
    }
    return true;
}

static bool add_read_only_root(sandbox *box, ctk_error *err)
{
    const ctk_entry *entry = box->entry;
    if (!add_entries(box, "", err))
        return false;
    ADD(box, "--tmpfs", "/var/tmp");
    if (!entry->layer)
        return true;
    const char *bytecode = ctk_layer_path(entry, "upper" CTK_BYTECODE_CACHE);
    ADD(box, "--bind", bytecode, CTK_BYTECODE_CACHE);
    return ctk_make_directories(bytecode, err) && add_writable_usr_local(box, err);
}

/* The loader expands $LIB to its own architecture's directory, where the host's programs find a
 * library that they load anyway. */
static void add_emulator(sandbox *box)
{
    const ctk_entry *entry = box->entry;
    const ctk_target *target = entry->tree->target;
    static const char library[] = "../../../.." CTK_DRIVER_DIRECTORY "/libctk-emulator.so";
    ADD(box, "--ro-bind", entry->emulator, CTK_DRIVER_DIRECTORY, "--symlink", library,
        ctk_format(entry->arena, CTK_SHELL_RUN "/lib/%s/emulator.so", target->triplet));
    if (entry->cross)
        ADD(box, "--symlink",
            entry->is_pure
                ? CTK_SHELL_RUN "/shim.so"
                : ctk_format(entry->arena, "/usr/lib/%s/libc.so.6", target->host_triplet),
            ctk_format(entry->arena, CTK_SHELL_RUN "/lib/%s/emulator.so", target->host_triplet));
}

static void add_board(sandbox *box)
{
    const ctk_entry *entry = box->entry;
    /* On a machine of the target's architecture, the GPU may be real. */
    const bool loads_emulator = entry->emulator && (entry->cross || entry->options->emulate_gpu);
    const bool loads_board = entry->cross && entry->is_pure;
    /* Also for static programs. */
    if (entry->runtime)
        ADD(box, "--ro-bind", ctk_path_join(entry->arena, entry->runtime, "board/proc/cpuinfo"),
            "/proc/cpuinfo");
    if (entry->emulator)
        add_emulator(box);
    if (loads_emulator || loads_board)
        add_file(box, "/etc/ld.so.preload",
                 ctk_format(entry->arena, "%s%s",
                            loads_emulator ? CTK_SHELL_RUN "/$LIB/emulator.so\n" : "",
                            loads_board ? CTK_SHELL_RUN "/$LIB/board.so\n" : ""));
}

static int outermost_first(const void *a, const void *b)
{
    return strcmp(((const ctk_bind *)a)->destination, ((const ctk_bind *)b)->destination);
}

static bool has_bind_in(const ctk_entry *entry, const char *directory)
{
    CTK_EACH (bind, entry->binds)
        if (ctk_path_is_inside(bind->destination, directory))
            return true;
    return false;
}

/* The user's own shell expands ~ in a command, so that path shows the files of the shell's home. */
static void add_users_home(sandbox *box)
{
    const ctk_entry *entry = box->entry;
    ctk_arena *arena = entry->arena;
    const char *own = ctk_layer_path(entry, "home");
    ADD(box, "--tmpfs", entry->home);
    const ctk_strings names = ctk_optional_names(arena, own);
    CTK_EACH (name, names) {
        const char *path = ctk_path_join(arena, entry->home, *name);
        const char *source = ctk_path_join(arena, own, *name);
        const char *target = ctk_read_link(arena, source);
        if (!has_bind_in(entry, path) && !ctk_after(target, CTK_TO_USERS_HOME))
            ADD(box, target ? "--symlink" : "--ro-bind-try", target ? target : source, path);
    }
}

static void add_binds(sandbox *box)
{
    const ctk_entry *entry = box->entry;
    if (entry->layer)
        ADD(box, "--bind", ctk_layer_path(entry, "tmp"), "/tmp", "--bind",
            ctk_layer_path(entry, "home"), CTK_SHELL_HOME);
    else
        ADD(box, "--tmpfs", "/tmp", "--tmpfs", CTK_SHELL_HOME);
    ADD(box, "--symlink", entry->home, CTK_SHELL_RUN "/users-home");
    if (entry->layer && !ctk_is_temporary(entry->home))
        add_users_home(box);
    /* Older setuptools do not know DIST_EXTRA_CONFIG. */
    if (ctk_is_file(locked(entry, "/usr/bin/python3")))
        ADD(box, "--ro-bind-try", locked(entry, "/usr/lib/ctk-sysroot/distutils.cfg"),
            CTK_SHELL_HOME "/.pydistutils.cfg");
    CTK_SORT(entry->binds, outermost_first);
    CTK_EACH (bind, entry->binds) {
        /* A read-only root has no room for a new mount point. */
        bool is_system = ctk_path_is_inside(bind->destination, "/etc") ||
                         ctk_path_is_inside(bind->destination, "/usr");
        if (bind->writable || entry->overlay || !is_system ||
            access(locked(entry, bind->destination), F_OK) == 0)
            ADD(box, bind->writable ? "--bind" : "--ro-bind", bind->source, bind->destination);
    }
}

static bool describe(sandbox *box, ctk_error *err)
{
    const ctk_entry *entry = box->entry;
    if (entry->overlay)
        ADD(box, "--bind", entry->overlay, "/");
    else if (!add_read_only_root(box, err))
        return false;
    ADD(box, "--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc", "--ro-bind-try", "/sys",
        "/sys", "--tmpfs", "/run");
    if (entry->runtime)
        ADD(box, "--bind", entry->runtime, CTK_SHELL_RUN);
    if (entry->layer && !entry->overlay && !add_writable_loader_cache(box, err))
        return false;
    CTK_EACH (file, entry->files)
        add_file(box, file->path, file->text);
    add_board(box);
    add_binds(box);
    /* What was written to that tmpfs would be lost. */
    if (!entry->overlay)
        ADD(box, "--remount-ro", "/");
    ADD(box, "--chdir", "/", "/bin/sh", "-c", "echo $$; read -r end");
    return true;
}

/* Its shell prints its process ID, and holds the mounts until the channel is closed. */
static pid_t start_bubblewrap(const sandbox *box, int *channel)
{
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid == 0) {
        const ctk_process process = {
            .argv = box->argv,
            .environment = CTK_ARGV(box->entry->arena, "LD_PRELOAD", "LD_LIBRARY_PATH")};
        ctk_error err;
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            dup2(ends[1], fd);
        ctk_process_exec(&process, &err);
        dprintf(STDERR_FILENO, "%s\n", err.cause);
        _exit(1);
    }
    if (pid > 0) {
        close(ends[1]);
        *channel = ends[0];
    }
    return pid;
}

static const char *read_line(ctk_arena *arena, int fd)
{
    ctk_buffer line = {.arena = arena};
    for (char next; TEMP_FAILURE_RETRY(read(fd, &next, 1)) == 1 && next != '\n';)
        ctk_buffer_add(&line, &next, 1);
    return ctk_buffer_string(&line);
}

bool ctk_entry_join_sandbox(ctk_entry *entry, ctk_error *err)
{
    sandbox box = {.entry = entry};
    int channel = -1;
    CTK_SCOPED_ARENA(program);
    ctk_strings start;
    if (!ctk_host_program(&program, "bwrap", entry->tree->target, &entry->options->sources, &start,
                          err))
        return false;
    ctk_strings_append(entry->arena, &box.argv, start);
    if (!describe(&box, err))
        return false;
    pid_t bubblewrap = start_bubblewrap(&box, &channel);
    if (bubblewrap < 0)
        return ctk_fail_errno(err, "cannot start bubblewrap");
    CTK_EACH (fd, box.descriptors)
        close(*fd);
    const char *answer = read_line(entry->arena, channel);
    uint64_t holder;
    CTK_SCOPED_FD mounts =
        ctk_parse_u64(answer, &holder)
            ? open(ctk_format(entry->arena, "/proc/%s/ns/mnt", answer), O_RDONLY | O_CLOEXEC)
            : -1;
    close(channel);
    TEMP_FAILURE_RETRY(waitpid(bubblewrap, NULL, 0));
    if (mounts < 0) {
        ctk_fail(err, CTK_FAILED, "bubblewrap cannot set up the shell: %s", answer);
        return ctk_remedy(err, CTK_LAYER_REMEDY);
    }
    if (entry->layer)
        entry->layer = ctk_format(entry->arena, "/proc/%d/fd/%d", (int)getpid(),
                                  ctk_open(entry->layer, O_PATH | O_DIRECTORY, 0));
    return setns(mounts, CLONE_NEWNS) == 0 || ctk_fail_errno(err, "cannot enter the shell");
}
