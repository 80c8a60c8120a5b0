#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/base/stage.h"

#include <dirent.h>
#include <stdlib.h>

bool ctk_is_directory(const char *path)
{
    CTK_SCOPED_ARENA(arena);
    struct stat status;
    return stat(ctk_short_path(&arena, path), &status) == 0 && S_ISDIR(status.st_mode);
}

bool ctk_make_directories(const char *path, ctk_error *err)
{
    if (!*path || ctk_is_directory(path))
        return true;
    CTK_SCOPED_ARENA(arena);
    if (!ctk_make_directories(ctk_path_parent(&arena, path), err))
        return false;
    if (mkdir(ctk_short_path(&arena, path), 0777) == 0 ||
        (errno == EEXIST && ctk_is_directory(path)))
        return true;
    return ctk_fail_file(err, "make the directory", path);
}

static void remove_temporary(void *path)
{
    ctk_error err;
    if (!ctk_remove_all(path, &err))
        ctk_warn("%s", err.cause);
}

bool ctk_temporary_directory(ctk_arena *arena, const char **path, ctk_error *err)
{
    char *directory = ctk_format(arena, "%sXXXXXX", ctk_temporary_prefix(arena));
    if (!mkdtemp(directory)) {
        ctk_fail_errno(err, "cannot make a temporary directory in %s",
                       ctk_path_parent(arena, directory));
        return ctk_remedy(err, "set TMPDIR to a directory that you can write to, with free space");
    }
    ctk_arena_defer(arena, remove_temporary, directory);
    *path = directory;
    return true;
}

bool ctk_list_directory(ctk_arena *arena, const char *path, ctk_strings *names, ctk_error *err)
{
    *names = (ctk_strings){0};
    CTK_SCOPED_ARENA(scratch);
    DIR *directory = opendir(ctk_short_path(&scratch, path));
    if (!directory)
        return ctk_fail_errno(err, "cannot read the directory %s", path);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!ctk_equal(entry->d_name, ".") && !ctk_equal(entry->d_name, ".."))
            CTK_PUSH(arena, *names, ctk_copy(arena, entry->d_name));
    closedir(directory);
    ctk_strings_sort(names);
    return true;
}

ctk_strings ctk_optional_names(ctk_arena *arena, const char *path)
{
    ctk_strings names;
    ctk_error ignored;
    return ctk_list_directory(arena, path, &names, &ignored) ? names : (ctk_strings){0};
}

/* By their bare names, which saves looking up the directory's path for each. */
static ctk_strings remove_files(ctk_arena *arena, const char *path, ctk_strings names)
{
    CTK_SCOPED_FD directory = ctk_open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW, 0);
    ctk_strings left = {0};
    CTK_EACH (name, names)
        if (unlinkat(directory, *name, 0) != 0)
            CTK_PUSH(arena, left, *name);
    return left;
}

bool ctk_remove_all(const char *path, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    struct stat status;
    path = ctk_short_path(&arena, path);
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return ctk_fail_errno(err, "cannot remove %s", path);
    if (ctk_is_mount_point(path)) {
        ctk_fail(err, CTK_FAILED, "cannot remove %s: it is a mount point", path);
        return ctk_remedy(err, "unmount it");
    }
    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, S_IRWXU);
    ctk_strings names;
    if (!ctk_list_directory(&arena, path, &names, err))
        return false;
    names = remove_files(&arena, path, names);
    CTK_EACH (name, names)
        if (!ctk_remove_all(ctk_path_join(&arena, path, *name), err))
            return false;
    /* The blocks are then freed on closing, when other threads no longer wait for the parent. */
    CTK_SCOPED_FD held = ctk_open(path, O_PATH | O_NOFOLLOW, 0);
    return rmdir(path) == 0 || errno == ENOENT || ctk_fail_errno(err, "cannot remove %s", path);
}

bool ctk_is_stage_name(const char *name)
{
    return ctk_equal(name, CTK_STAGE_HOME) || ctk_equal(name, CTK_STAGE_EDITED);
}

static bool stat_entries(ctk_arena *arena, const char *path, ctk_files *entries, ctk_error *err)
{
    ctk_strings names;
    if (!ctk_interrupt_check(err) || !ctk_list_directory(arena, path, &names, err))
        return false;
    CTK_SCOPED_FD directory = ctk_open(path, O_PATH | O_DIRECTORY, 0);
    CTK_EACH (name, names) {
        ctk_file entry = {.path = *name};
        if (fstatat(directory, *name, &entry.status, AT_SYMLINK_NOFOLLOW) != 0)
            return ctk_fail_errno(err, "cannot stat %s", ctk_path_join(arena, path, *name));
        CTK_PUSH(arena, *entries, entry);
    }
    return true;
}

static bool walk_directory(ctk_arena *arena, const char *root, const char *directory,
                           ctk_files *files, ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_files entries = {0};
    if (!stat_entries(&scratch, ctk_path_join(&scratch, root, directory), &entries, err))
        return false;
    CTK_EACH (entry, entries) {
        if (!*directory && ctk_is_stage_name(entry->path))
            continue;
        const char *path = ctk_path_join(arena, directory, entry->path);
        CTK_PUSH(arena, *files, {path, entry->status});
        if (S_ISDIR(entry->status.st_mode) && !walk_directory(arena, root, path, files, err))
            return false;
    }
    return true;
}

bool ctk_walk(ctk_arena *arena, const char *root, ctk_files *files, ctk_error *err)
{
    *files = (ctk_files){0};
    return walk_directory(arena, root, "", files, err);
}

typedef struct {
    const char *root;
    ctk_file top;
    ctk_arena *arena;
    ctk_files files;
} branch;

static bool walk_branch(size_t index, void *branches, ctk_error *err)
{
    branch *b = (branch *)branches + index;
    if (ctk_is_stage_name(b->top.path))
        return true;
    CTK_PUSH(b->arena, b->files, b->top);
    return !S_ISDIR(b->top.status.st_mode) ||
           walk_directory(b->arena, b->root, b->top.path, &b->files, err);
}

bool ctk_walk_in_parallel(ctk_arena *arena, const char *root, ctk_files *files, ctk_error *err)
{
    ctk_files tops = *files = (ctk_files){0};
    if (!stat_entries(arena, root, &tops, err))
        return false;
    branch *branches = ctk_alloc(arena, tops.count, sizeof *branches);
    for (size_t i = 0; i < tops.count; i++)
        branches[i] = (branch){root, tops.items[i], .arena = ctk_arena_child(arena)};
    if (!ctk_parallel(tops.count, 0, walk_branch, branches, err))
        return false;
    for (size_t i = 0; i < tops.count; i++)
        CTK_APPEND(arena, *files, branches[i].files);
    return true;
}
