#include "ctk/base/fs.h"
#include "ctk/base/log.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK_SIZE = 128 * 1024
};

void ctk_close(int *fd)
{
    int number = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = number;
}

bool ctk_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool ctk_is_mount_point(const char *path)
{
    /* Only this shows a bind mount, which has its parent's device. It needs Linux 5.8. */
    struct statx extended;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, 0, &extended) == 0 &&
        (extended.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT))
        return extended.stx_attributes & STATX_ATTR_MOUNT_ROOT;
    CTK_SCOPED_ARENA(arena);
    struct stat status;
    struct stat parent;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           stat(ctk_path_join(&arena, path, ".."), &parent) == 0 &&
           (parent.st_dev != status.st_dev || parent.st_ino == status.st_ino);
}

void ctk_copy_owner(int fd, const struct stat *status)
{
    if (fchown(fd, status->st_uid, status->st_gid) != 0 &&
        fchown(fd, (uid_t)-1, status->st_gid) != 0)
        ctk_debug("the group %ju cannot be kept", (uintmax_t)status->st_gid);
}

bool ctk_mode_is_private(mode_t own, mode_t above)
{
    const mode_t search = above & (S_IXGRP | S_IXOTH), read = search << 2;
    return (S_ISDIR(own) ? read | search : read) & ~own;
}

char *ctk_absolute_path(ctk_arena *arena, const char *path)
{
    char directory[PATH_MAX];
    if (path[0] != '/' && getcwd(directory, sizeof directory))
        path = ctk_path_join(arena, directory, path);
    const char *resolved = ctk_resolve_in(arena, "/", path, NULL);
    return ctk_path_join(arena, "/", resolved ? resolved : ctk_path_normal(arena, path, NULL));
}

const char *ctk_temporary_prefix(ctk_arena *arena)
{
    const char *base = getenv("TMPDIR");
    return ctk_path_join(arena, ctk_absolute_path(arena, base && *base ? base : "/tmp"),
                         "ctk-sysroot-");
}

void ctk_error_set_file(ctk_error *err, const char *action, const char *path)
{
    CTK_SCOPED_ARENA(arena);
    ctk_fail_errno(err, "cannot %s %s", action, path);
    snprintf(err->path, sizeof err->path, "%s", path);
    /* A full cache needs no remedy, as the store then moves to a temporary directory. */
    if (ctk_is_out_of_space(err->number) && strstr(path, ctk_temporary_prefix(&arena)))
        ctk_remedy(err, "free some space in the temporary directory, or set TMPDIR to a directory "
                        "on another disk");
    errno = err->number;
}

static void close_deferred(void *fd)
{
    ctk_close(fd);
}

const char *ctk_short_path_at(ctk_arena *arena, int directory, const char *path)
{
    while (strlen(path) >= PATH_MAX) {
        const char *cut = memrchr(path + PATH_MAX / 2, '/', PATH_MAX / 2 - 1);
        if (!cut)
            break;
        int *fd = CTK_NEW(arena, int);
        *fd = openat(directory, ctk_copy_n(arena, path, (size_t)(cut - path)),
                     O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (*fd < 0)
            break;
        ctk_arena_defer(arena, close_deferred, fd);
        path = ctk_format(arena, "/proc/self/fd/%d%s", *fd, cut);
    }
    return path;
}

const char *ctk_short_path(ctk_arena *arena, const char *path)
{
    return ctk_short_path_at(arena, AT_FDCWD, path);
}

int ctk_open(const char *path, int flags, mode_t mode)
{
    CTK_SCOPED_ARENA(arena);
    return open(ctk_short_path(&arena, path), flags | O_CLOEXEC, mode);
}

char *ctk_read_link(ctk_arena *arena, const char *path)
{
    char text[PATH_MAX];
    CTK_SCOPED_ARENA(scratch);
    ssize_t size = readlink(ctk_short_path(&scratch, path), text, sizeof text);
    return size < 0 ? NULL : ctk_copy_n(arena, text, (size_t)size);
}

static const char *read_link_under(ctk_arena *arena, const char *path, const void *root)
{
    return ctk_read_link(arena, ctk_path_join(arena, root, path));
}

char *ctk_resolve_in(ctk_arena *arena, const char *root, const char *path, bool *escaped)
{
    return ctk_path_resolve(arena, path, read_link_under, root, escaped);
}

const char *ctk_follow_in(ctk_arena *arena, const char *root, const char *path)
{
    const char *inner = root ? ctk_resolve_in(arena, root, path, NULL) : NULL;
    return inner ? ctk_path_join(arena, root, inner) : NULL;
}

bool ctk_read_all(int fd, const char *name, ctk_sink *sink, void *context, ctk_error *err)
{
    char chunk[CHUNK_SIZE];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) != 0;) {
        if (got < 0)
            return ctk_fail_errno(err, "cannot read %s", name);
        if (!sink(context, (ctk_bytes){chunk, (size_t)got}, err))
            return false;
    }
    return true;
}

bool ctk_write_all(int fd, const void *data, size_t size, const char *name, ctk_error *err)
{
    for (const char *next = data; size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, size));
        if (written < 0)
            return ctk_fail_file(err, "write", name);
        next += written;
        size -= (size_t)written;
    }
    return true;
}

bool ctk_sink_file(void *open_file, ctk_bytes chunk, ctk_error *err)
{
    const ctk_open_file *file = open_file;
    return ctk_write_all(file->fd, chunk.data, chunk.size, file->name, err);
}

bool ctk_copy_data(int from, int to, const char *name, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    /* The kernel copies or clones where it can; reading finishes the copy, or reports the error. */
    while (copy_file_range(from, NULL, to, NULL, INT_MAX, 0) > 0)
        continue;
    return ctk_read_all(from, ctk_format(&arena, "the data for %s", name), ctk_sink_file,
                        &(ctk_open_file){to, name}, err);
}

bool ctk_copy_file(const char *from, const char *to, mode_t mode, ctk_error *err)
{
    CTK_SCOPED_FD input = ctk_open(from, O_RDONLY, 0);
    if (input < 0)
        return ctk_fail_errno(err, "cannot read %s", from);
    CTK_SCOPED_FD output = ctk_open(to, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (output < 0 || fchmod(output, mode) != 0)
        return ctk_fail_file(err, "create", to);
    return ctk_copy_data(input, output, to, err);
}
