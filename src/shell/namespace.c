/* The user and mount namespaces, and the overlay in them. */
#include "internal.h"

#include "ctk/base/log.h"
#include "ctk/shell/diagnosis.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* glibc has the new mount calls only from 2.36. */
enum {
    CLONE_TREE = 1,
    FROM_DESCRIPTOR = 4,
    JOIN_TRIES = 50,
    JOIN_WAIT_US = 2000,
};

static const char *read_proc(ctk_arena *arena, const char *path)
{
    return ctk_trim(arena, ctk_optional_text(arena, path));
}

static bool write_proc(const char *path, const char *text)
{
    CTK_SCOPED_FD fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);
}

/* Maps every ID that this namespace has to itself. */
static bool map_all(ctk_arena *arena, pid_t pid, const char *file)
{
    ctk_strings words =
        ctk_split(arena, read_proc(arena, ctk_format(arena, "/proc/self/%s", file)), " \n");
    ctk_buffer map = {.arena = arena};
    for (size_t i = 0; i + 2 < words.count; i += 3)
        ctk_buffer_format(&map, "%s %s %s\n", words.items[i], words.items[i], words.items[i + 2]);
    return write_proc(ctk_format(arena, "/proc/%d/%s", (int)pid, file), ctk_buffer_string(&map));
}

/* Root keeps its access to all users' files, which only a process left outside can grant. */
static bool unshare_as_root(ctk_arena *arena)
{
    int ends[2];
    pid_t self = getpid(), helper = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (helper < 0)
        return false;
    if (helper == 0) {
        char end;
        close(ends[1]);
        _exit(read(ends[0], &end, 1) != 0 || !map_all(arena, self, "uid_map") ||
              !map_all(arena, self, "gid_map"));
    }
    bool unshared = unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0;
    int cause = errno;
    close(ends[0]);
    close(ends[1]);
    TEMP_FAILURE_RETRY(waitpid(helper, NULL, 0));
    errno = cause;
    return unshared;
}

/* Each map is left alone if it has been written from outside. */
static bool map_one(ctk_arena *arena, const char *users, const char *groups)
{
    return (*read_proc(arena, "/proc/self/uid_map") || write_proc("/proc/self/uid_map", users)) &&
           (*read_proc(arena, "/proc/self/gid_map") ||
            (write_proc("/proc/self/setgroups", "deny") &&
             write_proc("/proc/self/gid_map", groups)));
}

bool ctk_make_user_namespace(ctk_arena *arena, const char *what, ctk_error *err)
{
    const char *users = ctk_format(arena, "0 %u 1", getuid());
    const char *groups = ctk_format(arena, "0 %u 1", getgid());
    bool made = getuid() == 0 ? unshare_as_root(arena) : unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0;
    return (made && map_one(arena, users, groups) &&
            mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0) ||
           ctk_fail_user_namespace(arena, what, err);
}

bool ctk_restore_user(ctk_arena *arena, uid_t user, gid_t group, ctk_error *err)
{
    return user == 0 ||
           (unshare(CLONE_NEWUSER) == 0 && map_one(arena, ctk_format(arena, "%u 0 1", user),
                                                   ctk_format(arena, "%u 0 1", group))) ||
           ctk_fail_user_namespace(arena, "running as an ordinary user", err);
}

static int open_directory(const char *path)
{
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* By descriptor, since overlayfs splits its options at commas and colons. With "volatile", leaving
 * the shell does not sync the whole disk; it leaves a mark in the work directory. With "xino",
 * a new directory would hide what the tree later has in it. */
static bool mount_overlay(const ctk_entry *entry)
{
    ctk_error ignored;
    ctk_remove_all(ctk_layer_path(entry, "work/work"), &ignored);
    CTK_SCOPED_FD lower = open_directory(entry->locked_root);
    CTK_SCOPED_FD stubs = entry->stubs ? open_directory(entry->stubs) : -1;
    CTK_SCOPED_FD copy = open_directory(ctk_layer_path(entry, "lower"));
    CTK_SCOPED_FD upper = open_directory(ctk_layer_path(entry, "upper"));
    CTK_SCOPED_FD work = open_directory(ctk_layer_path(entry, "work"));
    const char *options = ctk_format(
        entry->arena,
        "lowerdir=%s%s/proc/self/fd/%d,upperdir=/proc/self/fd/%d,workdir=/proc/self/fd/%d",
        stubs < 0 ? "" : ctk_format(entry->arena, "/proc/self/fd/%d:", stubs),
        copy < 0 ? "" : ctk_format(entry->arena, "/proc/self/fd/%d:", copy), lower, upper, work);
    const char *root = ctk_layer_path(entry, "root");
    /* Ubuntu's kernels allowed the mount before those two options existed. */
    return mount("overlay", root, "overlay", 0,
                 ctk_format(entry->arena, "%s,userxattr,volatile,xino=off", options)) == 0 ||
           mount("overlay", root, "overlay", 0, options) == 0;
}

/* Two mounts of one layer would not see each other's changes, so the running one is copied over. */
static bool copy_overlay(const ctk_entry *entry, int their_mounts)
{
    const char *root = ctk_layer_path(entry, "root");
    CTK_SCOPED_FD own_mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    if (own_mounts < 0 || setns(their_mounts, CLONE_NEWNS) != 0)
        return false;
    CTK_SCOPED_FD copy = (int)syscall(SYS_open_tree, AT_FDCWD, root, CLONE_TREE | O_CLOEXEC);
    return setns(own_mounts, CLONE_NEWNS) == 0 && copy >= 0 &&
           syscall(SYS_move_mount, copy, "", AT_FDCWD, root, FROM_DESCRIPTOR) == 0;
}

/* Joins the user namespace of a running shell. MOUNTS is its mount namespace. */
static bool join_running(const ctk_entry *entry, int *mounts)
{
    pid_t keeper;
    for (int tries = 0; tries < JOIN_TRIES && (keeper = ctk_layer_user(entry->lock)) > 0; tries++) {
        CTK_SCOPED_FD users =
            open(ctk_format(entry->arena, "/proc/%d/ns/user", (int)keeper), O_RDONLY | O_CLOEXEC);
        *mounts =
            open(ctk_format(entry->arena, "/proc/%d/ns/mnt", (int)keeper), O_RDONLY | O_CLOEXEC);
        if (users >= 0 && *mounts >= 0 && setns(users, CLONE_NEWUSER) == 0)
            return true;
        ctk_close(mounts);
        usleep(JOIN_WAIT_US);
    }
    return false;
}

/* A build must not silently miss what was installed while overlayfs worked. */
static bool do_without_overlay(const ctk_entry *entry, const char *why, ctk_error *err)
{
    const ctk_strings visible =
        ctk_split(entry->arena, "/usr/local/* /tmp/* " CTK_SHELL_HOME "/*", " ");
    ctk_layer_files files = {0};
    ctk_error unreadable;
    ctk_shell_layer_list(entry->arena, entry->tree, &files, &unreadable);
    CTK_EACH (file, files)
        if (!ctk_strings_match(visible, file->path)) {
            ctk_fail(err, CTK_FAILED,
                     "overlayfs cannot use %s (%s), so the shell would lack changes such as %s",
                     entry->layer, why, file->path);
            return ctk_remedy(err,
                              "%s; leave any shell of this tree in another container, or remove "
                              "the changes with --reset-layer",
                              CTK_OVERLAY_NEEDS);
        }
    ctk_note("only /usr/local is writable in this shell, since overlayfs cannot use %s (%s); %s",
             entry->layer, why, CTK_OVERLAY_NEEDS);
    return true;
}

static bool make_mount_namespace(ctk_arena *arena, ctk_error *err)
{
    return (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0) ||
           ctk_fail_user_namespace(arena, "the shell", err);
}

bool ctk_entry_make_namespaces(ctk_entry *entry, ctk_error *err)
{
    CTK_SCOPED_FD their_mounts = -1;
    bool joined = entry->layer && join_running(entry, &their_mounts);
    if (!(joined ? make_mount_namespace(entry->arena, err)
                 : ctk_make_user_namespace(entry->arena, "the shell", err)))
        return ctk_remedy(err,
                          "%s; or build in the image that `ctk-sysroot image TREE --shell` writes",
                          ctk_copy(entry->arena, err->remedy));
    if (entry->cross && !ctk_entry_prepare_programs(entry, err))
        return false;
    if (!entry->layer)
        return ctk_entry_mount_stubs(entry, err);
    errno = EBUSY;
    if (joined ? copy_overlay(entry, their_mounts)
               : ctk_layer_user(entry->lock) < 0 && mount_overlay(entry))
        entry->overlay = ctk_layer_path(entry, "root");
    return entry->overlay ||
           (do_without_overlay(entry, strerror(errno), err) && ctk_entry_mount_stubs(entry, err));
}
