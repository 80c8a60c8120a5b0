#include "ctk/base/output_file.h"

#include <stdio.h>
#include <stdlib.h>

static void discard(void *object)
{
    ctk_tmpfile *file = object;
    if (file->path)
        unlink(file->path);
    ctk_close(&file->fd);
}

bool ctk_tmpfile_open(ctk_arena *arena, const char *destination, const char *name,
                      ctk_tmpfile **file, ctk_error *err)
{
    ctk_tmpfile *f = *file = CTK_NEW(arena, ctk_tmpfile);
    *f = (ctk_tmpfile){-1, name, ctk_absolute_path(arena, destination), NULL};
    ctk_arena_defer(arena, discard, f);
    const char *directory = ctk_path_parent(arena, f->destination);
    /* A file with no name cannot outlive a kill. Naming it later needs /proc. */
    if (ctk_is_directory("/proc/self/fd"))
        f->fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (f->fd >= 0)
        return true;
    char *path = ctk_path_join(arena, directory, ".ctk-tmp.XXXXXX");
    f->fd = mkostemp(path, O_CLOEXEC);
    if (f->fd < 0)
        return ctk_fail_file(err, "write", name);
    f->path = path;
    return true;
}

/* The inode number makes the name unique, even among containers that share process numbers. */
static bool give_name(ctk_arena *arena, ctk_tmpfile *file)
{
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return false;
    const char *path =
        ctk_format(arena, "%s/.ctk-tmp.%ju", ctk_path_parent(arena, file->destination),
                   (uintmax_t)status.st_ino);
    if (linkat(AT_FDCWD, ctk_format(arena, "/proc/self/fd/%d", file->fd), AT_FDCWD, path,
               AT_SYMLINK_FOLLOW) != 0)
        return false;
    file->path = path;
    return true;
}

bool ctk_tmpfile_publish(ctk_arena *arena, ctk_tmpfile *file, mode_t mode, ctk_error *err)
{
    if (fchmod(file->fd, mode) != 0 || (!file->path && !give_name(arena, file)) ||
        rename(file->path, file->destination) != 0)
        return ctk_fail_file(err, "write", file->name);
    file->path = NULL;
    return true;
}

bool ctk_write_file(const char *path, ctk_bytes content, mode_t mode, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        CTK_SCOPED_FD device = open(path, O_WRONLY | O_CLOEXEC);
        return device < 0 ? ctk_fail_file(err, "write", path)
                          : ctk_write_all(device, content.data, content.size, path, err);
    }
    ctk_tmpfile *file;
    return ctk_tmpfile_open(&arena, path, path, &file, err) &&
           ctk_write_all(file->fd, content.data, content.size, path, err) &&
           ctk_tmpfile_publish(&arena, file, mode, err);
}
