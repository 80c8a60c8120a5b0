#include "ctk/base/stage.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

enum {
    POLL_MS = 50
};

/* What an earlier run left inside must survive, also if this user can write to the parent. */
static bool is_in_place(ctk_arena *arena, const char *destination)
{
    return ctk_is_directory(destination) &&
           (access(ctk_path_parent(arena, destination), W_OK) != 0 ||
            ctk_is_directory(ctk_path_join(arena, destination, CTK_STAGE_HOME)) ||
            ctk_is_directory(ctk_path_join(arena, destination, CTK_STAGE_EDITED)));
}

static const char *home_of(ctk_arena *arena, const char *destination)
{
    if (is_in_place(arena, destination))
        return ctk_path_join(arena, destination, CTK_STAGE_HOME);
    return ctk_path_join(arena, ctk_path_parent(arena, destination),
                         ctk_format(arena, ".%s" CTK_STAGE_HOME, ctk_path_name(destination)));
}

bool ctk_stage_exists(const char *destination)
{
    CTK_SCOPED_ARENA(arena);
    return ctk_is_directory(home_of(&arena, ctk_absolute_path(&arena, destination)));
}

bool ctk_stage_check(const char *destination, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = ctk_absolute_path(&arena, destination);
    struct stat status;
    if (lstat(path, &status) != 0 || (S_ISDIR(status.st_mode) && !ctk_is_mount_point(path)))
        return true;
    if (!S_ISDIR(status.st_mode)) {
        ctk_fail(err, CTK_USAGE, "%s exists, and is not a directory", path);
        return ctk_remedy(err, "name a new or empty directory");
    }
    ctk_fail(err, CTK_USAGE, "%s is a mount point, which cannot be replaced atomically", path);
    return ctk_remedy(err, "name a directory inside it");
}

/* Without /proc this finds nothing; ctk_remove_all still stops at a mount point. */
static bool check_no_mounts(const char *destination, ctk_error *err)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return true;
    const struct mntent *mount;
    while ((mount = getmntent(table)) &&
           !(ctk_path_is_inside(mount->mnt_dir, destination) && ctk_is_mount_point(mount->mnt_dir)))
        continue;
    if (mount) {
        ctk_fail(err, CTK_USAGE, "%s cannot be replaced, because %s is a mount point", destination,
                 mount->mnt_dir);
        ctk_remedy(err, "unmount it first");
    }
    endmntent(table);
    return !mount;
}

static bool wait_for_lock(const ctk_stage *stage, int fd, bool *announced, ctk_error *err)
{
    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return ctk_fail_errno(err, "cannot lock %s", stage->home);
        if (!*announced)
            ctk_info("Waiting for another run at %s", stage->destination);
        *announced = true;
        if (!ctk_pause(POLL_MS, NULL, err))
            return false;
    }
    return true;
}

/* The holder removes the lock file as it leaves, so a lock on a removed file is taken again. */
static bool take_lock(ctk_arena *arena, ctk_stage *stage, ctk_error *err)
{
    const char *path = ctk_path_join(arena, stage->home, "lock");
    for (bool announced = false;;) {
        if (!ctk_make_directories(stage->home, err))
            return false;
        CTK_SCOPED_FD fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd < 0 && errno == ENOENT)
            continue;
        if (fd < 0)
            return ctk_fail_file(err, "create", path);
        struct stat held;
        struct stat named;
        if (!wait_for_lock(stage, fd, &announced, err))
            return false;
        if (fstat(fd, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino) {
            stage->lock = fcntl(fd, F_DUPFD_CLOEXEC, 0);
            return stage->lock >= 0 || ctk_fail_errno(err, "cannot lock %s", stage->home);
        }
    }
}

static bool move_entries(const char *from, const char *to, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings names;
    if (!ctk_list_directory(&arena, from, &names, err))
        return false;
    CTK_EACH (name, names) {
        const char *path = ctk_path_join(&arena, from, *name);
        if (!ctk_is_stage_name(*name) && rename(path, ctk_path_join(&arena, to, *name)) != 0)
            return ctk_fail_errno(err, "cannot move %s to %s", path, to);
    }
    return true;
}

/* Finishes or undoes a replacement in place. Once the new directory is called "ready", all the old
 * entries are out, and it is too late to go back. */
static bool recover_entries(const ctk_stage *stage, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *ready = ctk_path_join(&arena, stage->home, "ready");
    const char *old = ctk_path_join(&arena, stage->home, "old");
    if (ctk_is_directory(ready))
        return move_entries(ready, stage->destination, err) && ctk_remove_all(ready, err);
    return !ctk_is_directory(old) || !ctk_is_directory(stage->path) ||
           move_entries(old, stage->destination, err);
}

/* For a destination that holds its stage, and so cannot be renamed. */
static bool replace_entries(const ctk_stage *stage, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *old = ctk_path_join(&arena, stage->home, "old");
    if (!ctk_make_directories(old, err) || !move_entries(stage->destination, old, err))
        return false;
    ctk_kill_point("moved-aside");
    if (rename(stage->path, ctk_path_join(&arena, stage->home, "ready")) != 0)
        return ctk_fail_errno(err, "cannot publish %s", stage->destination);
    ctk_kill_point("moving-in");
    return recover_entries(stage, err);
}

/* Puts back a directory that was moved aside and never replaced, and removes the rest. */
static bool clear(const ctk_stage *stage, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *old = ctk_path_join(&arena, stage->home, "old");
    if (stage->in_place && !recover_entries(stage, err))
        return false;
    if (ctk_is_directory(old) && ctk_is_directory(stage->path) &&
        access(stage->destination, F_OK) != 0 && rename(old, stage->destination) != 0)
        return ctk_fail_errno(err, "cannot move %s back to %s", old, stage->destination);
    return ctk_remove_all(old, err) && ctk_remove_all(stage->path, err);
}

static void end_stage(void *object)
{
    ctk_stage *stage = object;
    CTK_SCOPED_ARENA(arena);
    ctk_error err;
    if (!clear(stage, &err))
        ctk_warn("%s", err.cause);
    unlink(ctk_path_join(&arena, stage->home, "lock"));
    rmdir(stage->home);
    ctk_close(&stage->lock);
    const char *directory = ctk_path_parent(&arena, stage->destination);
    while (stage->first_made && ctk_path_is_inside(directory, stage->first_made) &&
           rmdir(directory) == 0)
        directory = ctk_path_parent(&arena, directory);
}

bool ctk_stage_begin(ctk_arena *arena, const char *destination, ctk_stage **stage, ctk_error *err)
{
    ctk_stage *made = CTK_NEW(arena, ctk_stage);
    made->destination = ctk_absolute_path(arena, destination);
    made->home = home_of(arena, made->destination);
    made->in_place = ctk_path_is_inside(made->home, made->destination);
    made->edited = made->in_place ? ctk_path_join(arena, made->destination, CTK_STAGE_EDITED)
                                  : ctk_format(arena, "%s.edited", made->destination);
    made->path = ctk_path_join(arena, made->home, "new");
    for (const char *directory = ctk_path_parent(arena, made->destination);
         !ctk_is_directory(directory); directory = ctk_path_parent(arena, directory))
        made->first_made = directory;
    if (!ctk_stage_check(made->destination, err) || !check_no_mounts(made->destination, err) ||
        !take_lock(arena, made, err))
        return false;
    ctk_arena_defer(arena, end_stage, made);
    if (!clear(made, err))
        return false;
    /* A set-group-ID parent would pass that bit down. */
    if (mkdir(made->path, 0700) != 0 || chmod(made->path, 0755) != 0)
        return ctk_fail_file(err, "make the directory", made->path);
    *stage = made;
    return true;
}

static bool replace_in_two_steps(const ctk_stage *stage, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (rename(stage->destination, ctk_path_join(&arena, stage->home, "old")) != 0) {
        /* overlayfs cannot move a directory of a lower layer at all. */
        if (errno != EXDEV)
            return ctk_fail_errno(err, "cannot move the old %s aside", stage->destination);
        if (!ctk_remove_all(stage->destination, err))
            return false;
    }
    ctk_kill_point("moved-aside");
    return rename(stage->path, stage->destination) == 0 ||
           ctk_fail_errno(err, "cannot publish %s", stage->destination);
}

static bool replace(const ctk_stage *stage, ctk_error *err)
{
    struct stat old;
    if (stat(stage->destination, &old) != 0)
        return rename(stage->path, stage->destination) == 0 ||
               ctk_fail_errno(err, "cannot publish %s", stage->destination);
    if (!check_no_mounts(stage->destination, err))
        return false;
    if (stage->in_place)
        return replace_entries(stage, err);
    CTK_SCOPED_FD fd = open(stage->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    ctk_copy_owner(fd, &old);
    if (fchmod(fd, old.st_mode & ALLPERMS) != 0)
        return ctk_fail_errno(err, "cannot set the mode of %s", stage->path);
    return (!getenv("CTK_SYSROOT_NO_EXCHANGE") &&
            renameat2(AT_FDCWD, stage->path, AT_FDCWD, stage->destination, RENAME_EXCHANGE) == 0) ||
           replace_in_two_steps(stage, err);
}

bool ctk_stage_publish(const ctk_stage *stage, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (!stage->in_place && ctk_path_is_inside(ctk_absolute_path(&arena, "."), stage->destination))
        ctk_note("the current directory is being replaced: `cd` into it again to see the new one");
    ctk_kill_point("staged");
    if (syncfs(stage->lock) != 0)
        return ctk_fail_errno(err, "cannot flush %s", stage->path);
    ctk_kill_point("flushed");
    if (!ctk_interrupt_check(err) || !replace(stage, err))
        return false;
    ctk_kill_point("published");
    CTK_SCOPED_FD parent =
        open(ctk_path_parent(&arena, stage->home), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0)
        fsync(parent);
    return true;
}
