#include "ctk/tree/identity.h"

#include "ctk/base/fs.h"
#include "ctk/base/hash.h"
#include "ctk/base/interrupt.h"
#include "ctk/tree/root.h"

#include <stdio.h>
#include <sys/file.h>

/* A shell's keeper outlives its command by a moment. */
enum {
    EXIT_WAITS = 100,
    EXIT_WAIT_MS = 10
};

const char *ctk_tree_identity(ctk_arena *arena, const char *root, struct timespec *born)
{
    const char *path = ctk_path_join(arena, root, CTK_IDENTITY_LINK);
    struct statx status = {0};
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status) != 0)
        return NULL;
    if (born)
        *born = (struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec};
    /* Inode numbers are used again. NFS has no time of birth, but its handles are never reused. */
    struct file_handle *handle = ctk_alloc(arena, 1, sizeof *handle + MAX_HANDLE_SZ);
    handle->handle_bytes = MAX_HANDLE_SZ;
    int mount;
    if (!(status.stx_mask & STATX_BTIME) &&
        name_to_handle_at(AT_FDCWD, path, handle, &mount, 0) == 0) {
        const ctk_digest digest =
            ctk_hash_bytes((ctk_bytes){(const char *)handle->f_handle, handle->handle_bytes});
        return ctk_copy(arena, digest.hex);
    }
    return ctk_format(arena, "%ju-%jd.%u", (uintmax_t)status.stx_ino,
                      (intmax_t)status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
}

bool ctk_tree_keep_identity(const ctk_stage *stage, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *old = ctk_path_join(&arena, stage->destination, CTK_IDENTITY_LINK);
    const char *fresh = ctk_path_join(&arena, stage->path, CTK_IDENTITY_LINK);
    const char *spare = ctk_format(&arena, "%s.old", fresh);
    const char *target = ctk_read_link(&arena, old);
    if (!target || !ctk_equal(target, ctk_read_link(&arena, fresh)))
        return true;
    /* Another user's symlink cannot be linked, only swapped. */
    if (linkat(AT_FDCWD, old, AT_FDCWD, spare, 0) != 0)
        renameat2(AT_FDCWD, old, AT_FDCWD, fresh, RENAME_EXCHANGE);
    else if (rename(spare, fresh) != 0)
        return ctk_fail_errno(err, "cannot replace %s", fresh);
    utimensat(AT_FDCWD, fresh, CTK_FIXED_TIMES, AT_SYMLINK_NOFOLLOW);
    return utimensat(AT_FDCWD, stage->path, CTK_FIXED_TIMES, 0) == 0 ||
           ctk_fail_errno(err, "cannot set the time of %s", stage->path);
}

bool ctk_tree_hold_for_shell(const char *root, int *fd, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = ctk_path_join(&arena, root, CTK_SHELL_ROOT);
    struct stat held;
    struct stat named;
    *fd = ctk_open(path, O_RDONLY | O_DIRECTORY, 0);
    if (*fd < 0 || flock(*fd, LOCK_SH) != 0 || fstat(*fd, &held) != 0)
        return ctk_fail_errno(err, "cannot lock %s", path);
    if (stat(path, &named) == 0 && held.st_ino == named.st_ino)
        return true;
    ctk_fail(err, CTK_FAILED, "%s was assembled again while its shell was being entered", root);
    return ctk_remedy(err, "run the command again");
}

bool ctk_tree_exclude_shells(const char *root, int *fd, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    *fd = ctk_open(ctk_path_join(&arena, root, CTK_SHELL_ROOT), O_RDONLY | O_DIRECTORY, 0);
    for (int waits = 0; waits < EXIT_WAITS; waits++) {
        if (*fd < 0 || flock(*fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        if (!ctk_pause(EXIT_WAIT_MS, NULL, err))
            return false;
    }
    ctk_fail(err, CTK_FAILED, "%s cannot be replaced, because a shell of it is still running",
             root);
    return ctk_remedy(err, "leave that shell, stop the programs that were started in it, and try "
                           "again");
}
