/* Gives a tree its own copy of each file that it shares with the cache or another tree. */
#include "ctk/assemble/assemble.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/output_file.h"

static bool replace_with_copy(const char *path, const struct stat *status, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *directory = ctk_path_parent(&arena, path);
    CTK_SCOPED_FD from = open(path, O_RDONLY | O_CLOEXEC);
    struct stat parent;
    if (from < 0 || stat(directory, &parent) != 0)
        return ctk_fail_errno(err, "cannot read %s", path);
    ctk_tmpfile *copy;
    if (!ctk_tmpfile_open(&arena, path, path, &copy, err) ||
        !ctk_copy_data(from, copy->fd, path, err))
        return false;
    if (futimens(copy->fd, (const struct timespec[]){status->st_atim, status->st_mtim}) != 0 ||
        fsync(copy->fd) != 0)
        return ctk_fail_file(err, "write", path);
    if (!ctk_tmpfile_publish(&arena, copy, status->st_mode & ACCESSPERMS, err))
        return false;
    utimensat(AT_FDCWD, directory, (const struct timespec[]){parent.st_atim, parent.st_mtim}, 0);
    return true;
}

/* How many of the inode's names are in the tree. Some of a tree's files are links to each other. */
static nlink_t *names_in_tree(ctk_arena *arena, ctk_map *counts, const struct stat *status)
{
    const char *key =
        ctk_format(arena, "%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    if (!ctk_map_get(counts, key))
        ctk_map_put(arena, counts, key, CTK_NEW(arena, nlink_t));
    return ctk_map_get(counts, key);
}

bool ctk_tree_unshare(const char *root, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_record record;
    ctk_files files;
    ctk_files linked = {0};
    ctk_map counts = {0};
    if (!ctk_record_load(&arena, root, &record, err) || !ctk_walk(&arena, root, &files, err))
        return false;
    CTK_EACH (file, files)
        if (S_ISREG(file->status.st_mode) && file->status.st_nlink > 1 &&
            ctk_record_find(&record, file->path)) {
            CTK_PUSH(&arena, linked, *file);
            ++*names_in_tree(&arena, &counts, &file->status);
        }
    CTK_EACH (file, linked)
        if (*names_in_tree(&arena, &counts, &file->status) < file->status.st_nlink &&
            (!ctk_interrupt_check(err) ||
             !replace_with_copy(ctk_path_join(&arena, root, file->path), &file->status, err)))
            return false;
    return true;
}
