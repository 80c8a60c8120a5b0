/* Making a program's changes here. The board writes only in the paths that the user named, and
 * replaces only a file that is still as it was when the run began. */
#include "ctk/base/interrupt.h"
#include "ctk/base/output_file.h"
#include "internal.h"

#include <stdlib.h>
#include <sys/file.h>

enum {
    PROBLEMS_SHOWN = 8
};

struct ctk_results {
    ctk_arena *arena;
    const ctk_remote *board;
    ctk_strings names; /* those of --copy-back, on the board */
    ctk_file_changes changes;
    ctk_map scopes;  /* by name on the board: the resolved path here */
    ctk_map before;  /* by path here: a ctk_board_file */
    ctk_map written; /* by path here */
    ctk_map arrived; /* by identity: the files that were written here */
    ctk_strings problems;
    ctk_strings remedies;
    char *kept; /* the directory for the board's versions, once there is one */
};

static void remember(ctk_results *r, const char *path, const struct stat *status)
{
    ctk_board_file *file = CTK_NEW(r->arena, ctk_board_file);
    file->status = *status;
    ctk_map_put(r->arena, &r->before, path, file);
}

static void add_copy_back(ctk_results *r, const char *typed)
{
    ctk_arena *arena = r->arena;
    char *path = ctk_absolute_path(arena, typed);
    const char *name = ctk_mirrored(r->board, path);
    if (!ctk_is_shared(r->board, path)) {
        path = ctk_absolute_path(arena, ctk_path_join(arena, ".", ctk_copy_name(arena, typed)));
        name = *typed == '/'
                   ? ctk_format(arena, "/%s", ctk_path_normal(arena, typed, NULL))
                   : ctk_path_normal(arena, ctk_path_join(arena, r->board->work, typed), NULL);
    }
    CTK_PUSH(arena, r->names, name);
    ctk_map_put(arena, &r->scopes, name, path);
    /* In the namespace, a path beside a shared directory lies in the mirror. */
    if (*name == '/')
        ctk_map_put(arena, &r->scopes, ctk_mirrored(r->board, name), path);
    struct stat status;
    ctk_files below = {0};
    ctk_error unreadable;
    if (lstat(path, &status) != 0)
        return;
    remember(r, path, &status);
    if (S_ISDIR(status.st_mode))
        ctk_walk(arena, path, &below, &unreadable);
    CTK_EACH (file, below)
        remember(r, ctk_path_join(arena, path, file->path), &file->status);
}

ctk_results *ctk_results_prepare(const ctk_remote *board)
{
    ctk_results *r = CTK_NEW(board->arena, ctk_results);
    *r = (ctk_results){.arena = board->arena, .board = board};
    CTK_EACH (root, board->roots)
        ctk_map_put(r->arena, &r->scopes, ctk_mirrored(board, *root),
                    ctk_absolute_path(r->arena, *root));
    CTK_EACH (typed, board->request.copy_back)
        add_copy_back(r, *typed);
    return r;
}

static void add_problem(ctk_results *r, const char *path, const char *problem, const char *remedy)
{
    CTK_PUSH(r->arena, r->problems, ctk_format(r->arena, "\n  %s %s", path, problem));
    if (remedy)
        ctk_strings_add_once(r->arena, &r->remedies, remedy);
}

static bool write_change(const ctk_file_change *change, const char *path, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const mode_t mode = change->mode & ACCESSPERMS;
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, ctk_timespec(change->time)};
    ctk_tmpfile *file;
    if (S_ISDIR(change->mode))
        return mkdir(path, mode | S_IRWXU) == 0 || ctk_is_directory(path) ||
               ctk_fail_file(err, "create", path);
    if (!S_ISREG(change->mode) || ctk_read_link(&arena, path))
        unlink(path);
    if (!S_ISREG(change->mode))
        return (S_ISLNK(change->mode) ? symlink(change->source, path) : mkfifo(path, mode)) == 0 ||
               ctk_fail_file(err, "create", path);
    CTK_SCOPED_FD content = open(change->source, O_RDONLY | O_CLOEXEC);
    return ctk_tmpfile_open(&arena, path, path, &file, err) &&
           ctk_copy_data(content, file->fd, path, err) &&
           (futimens(file->fd, times) == 0 || ctk_fail_file(err, "write", path)) &&
           ctk_tmpfile_publish(&arena, file, mode, err);
}

/* The directory is hidden, so later runs do not send it. It gets no symlinks to be led out by. */
static bool keep(ctk_results *r, const ctk_file_change *change, const char *path,
                 const char *problem, const char *remedy, ctk_error *err)
{
    add_problem(r, path, problem, remedy);
    if (!S_ISREG(change->mode))
        return true;
    if (!r->kept && !mkdtemp(r->kept = ctk_absolute_path(r->arena, ".ctk-sysroot-kept.XXXXXX")))
        return ctk_fail_errno(err, "%s %s, and the board's version cannot be kept in %s", path,
                              problem, r->kept);
    const char *copy = ctk_path_join(r->arena, r->kept, ctk_path_normal(r->arena, path, NULL));
    return ctk_make_directories(ctk_path_parent(r->arena, copy), err) &&
           write_change(change, copy, err);
}

static bool is_as_before(const ctk_board_file *before, const char *path)
{
    struct stat now;
    ctk_digest digest;
    ctk_error unreadable;
    if (lstat(path, &now) != 0)
        return !before || S_ISDIR(before->status.st_mode);
    if (!before || now.st_mode != before->status.st_mode)
        return false;
    if (before->sha256)
        return ctk_hash_file(path, &digest, NULL, &unreadable) &&
               ctk_equal(digest.hex, before->sha256);
    return now.st_ino == before->status.st_ino && now.st_size == before->status.st_size &&
           ctk_nanoseconds(now.st_ctim) == ctk_nanoseconds(before->status.st_ctim);
}

/* Runs that end together take turns to compare a file and replace it. */
static int lock_parent(ctk_arena *arena, const char *path)
{
    const int fd = open(ctk_path_parent(arena, path), O_RDONLY | O_CLOEXEC);
    flock(fd, LOCK_EX);
    return fd;
}

/* Renaming a file keeps its content and its time. */
static const char *identity(const ctk_results *r, const char *sha256, int64_t time)
{
    return ctk_format(r->arena, "%s %jd", sha256, (intmax_t)time);
}

static bool replace(ctk_results *r, const ctk_file_change *change, const char *path, ctk_error *err)
{
    const ctk_board_file *before = ctk_map_get(&r->before, path);
    if (!ctk_map_add(r->arena, &r->written, path))
        return true;
    if (!ctk_make_directories(ctk_path_parent(r->arena, path), err))
        return keep(r, change, path, ctk_format(r->arena, "(%s)", err->cause), NULL, err);
    CTK_SCOPED_FD lock = lock_parent(r->arena, path);
    if (S_ISDIR(change->mode) || is_as_before(before, path)) {
        if (!write_change(change, path, err))
            return keep(r, change, path, ctk_format(r->arena, "(%s)", err->cause), NULL, err);
        ctk_map_add(r->arena, &r->arrived, identity(r, change->digest.hex, change->time));
        return true;
    }
    if (!before)
        return keep(r, change, path, "exists here and was not sent, or was created meanwhile",
                    "name a hidden or object file with --share, and give parallel tests that "
                    "write one file a RESOURCE_LOCK",
                    err);
    return (ctk_equal(before->sha256, change->digest.hex) &&
            before->status.st_mode == change->mode) ||
           keep(r, change, path, "changed both here and on the board",
                "merge the two versions; for coverage, or tests that write one file, run ctest "
                "without -j or set RESOURCE_LOCK",
                err);
}

static bool apply(ctk_results *r, const ctk_file_change *change, ctk_error *err)
{
    ctk_arena *arena = r->arena;
    const char *top = change->name;
    const char *scope = NULL;
    while (top[0] && top[1] && !(scope = ctk_map_get(&r->scopes, top)))
        top = ctk_path_parent(arena, top);
    if (!scope) {
        const bool is_mirrored = ctk_starts_with(change->name, CTK_MIRROR "/");
        const char *path = change->name + (is_mirrored ? strlen(CTK_MIRROR) : 0);
        /* What the driver and other libraries cache in the board's HOME is no result. */
        return S_ISDIR(change->mode) ||
               (is_mirrored && ctk_starts_with(path, ctk_format(arena, "%s/.", r->board->home))) ||
               keep(r, change, path, "was written outside the shared directories",
                    "share the result's directory (--share or CTK_SYSROOT_SSH_SHARE), or name it "
                    "with --copy-back",
                    err);
    }
    const char *path = ctk_format(arena, "%s%s", scope, change->name + strlen(top));
    const char *resolved = ctk_path_join(
        arena, ctk_absolute_path(arena, ctk_path_parent(arena, path)), ctk_path_name(path));
    /* A symlink that the program saw, it has replaced. Through any other it would have written. */
    const ctk_board_file *before = ctk_map_get(&r->before, resolved);
    if (!S_ISLNK(change->mode) && !(before && before->path))
        resolved = ctk_absolute_path(arena, path);
    if (strstr(ctk_format(arena, "%s/", path), "/../") || !ctk_path_is_inside(resolved, scope))
        return keep(
            r, change, path,
            ctk_format(arena, "is not copied back, since a symlink leads it out of %s", scope),
            NULL, err);
    return replace(r, change, resolved, err);
}

static bool is_deletable(const ctk_results *r, const char *path)
{
    CTK_EACH (directory, r->board->request.deletable)
        if (ctk_path_is_inside(path, ctk_absolute_path(r->arena, *directory)))
            return true;
    return false;
}

static void delete_file(ctk_results *r, const ctk_board_file *file, bool is_last_pass)
{
    const bool was_moved =
        file->sha256 &&
        ctk_map_get(&r->arrived, identity(r, file->sha256, ctk_nanoseconds(file->status.st_mtim)));
    const bool is_allowed = was_moved || is_deletable(r, file->origin);
    const bool is_same = is_as_before(file, file->origin);
    if ((is_allowed && is_same && unlink(file->origin) == 0) || !is_last_pass)
        return;
    if (!is_same)
        add_problem(r, file->origin, "was deleted on the board and changed here", NULL);
    else if (is_allowed)
        add_problem(r, file->origin, "was deleted on the board, and cannot be here", NULL);
    else
        add_problem(r, file->origin, "was deleted on the board, and is kept here",
                    "name the directories where the program may delete files with "
                    "--allow-delete or CTK_SYSROOT_SSH_ALLOW_DELETE");
}

/* The first pass makes room for the results. A moved file goes in the last, once it is safe under
 * its new name. */
static void repeat_deletions(ctk_results *r, bool is_last_pass)
{
    for (size_t i = r->board->files.count; i-- > 0;) {
        const ctk_board_file *file = &r->board->files.items[i];
        const char *type = ctk_map_get(&r->changes.present, file->path);
        if (!file->shared || (type && (*type == 'd') == (file->kind == CTK_PUT_DIRECTORY)))
            continue;
        /* A symlink may have taken the place of its directory. */
        const char *parent = ctk_path_parent(r->arena, file->origin);
        if (!ctk_equal(ctk_absolute_path(r->arena, parent), parent))
            continue;
        CTK_SCOPED_FD lock = lock_parent(r->arena, file->origin);
        struct stat status;
        if (lstat(file->origin, &status) != 0 || (is_last_pass && type))
            continue;
        if (file->kind != CTK_PUT_DIRECTORY)
            delete_file(r, file, is_last_pass);
        else if (rmdir(file->origin) != 0 && is_last_pass && !r->problems.count)
            add_problem(r, file->origin,
                        "was removed on the board, and holds files here that were not sent",
                        "name its hidden and object files with --share, or remove them");
    }
}

static bool report(ctk_results *r, ctk_error *err)
{
    ctk_arena *arena = r->arena;
    CTK_EACH (link, r->changes.followed)
        add_problem(r, *link, "was used, and is a symlink to something that is not shared",
                    "add the symlink to --share or CTK_SYSROOT_SSH_SHARE to send its target");
    CTK_EACH (name, r->names)
        if (!ctk_map_get(&r->changes.present, *name) &&
            !ctk_map_get(&r->changes.present, ctk_mirrored(r->board, *name)))
            add_problem(r, "--copy-back: the program left no",
                        r->board->request.copy_back.items[name - r->names.items],
                        "a relative path starts at the program's working directory");
    if (!r->problems.count)
        return true;
    ctk_fail(err, CTK_FAILED, "the results from %s are incomplete:%s%s%s", r->board->destination,
             ctk_first_few(arena, r->problems, PROBLEMS_SHOWN),
             r->kept ? "\n  The board's versions are in " : "", r->kept ? r->kept : "");
    return ctk_remedy(err, "%s", ctk_join(arena, r->remedies, "; "));
}

bool ctk_results_fetch(ctk_results *r, ctk_error *err)
{
    const ctk_remote *board = r->board;
    if (!r->scopes.count)
        return true;
    if (!ctk_changes_list(board, r->names, &r->changes, err))
        return false;
    CTK_EACH (file, board->files)
        if (file->origin)
            ctk_map_put(r->arena, &r->before, file->origin, file);
    const bool has_all = ctk_changes_fetch(board, &r->changes, err);
    if (has_all)
        repeat_deletions(r, false);
    else if (err->status == CTK_FAILED && !ctk_interrupted())
        add_problem(r, "not all arrived:", err->cause, NULL);
    else
        return false;
    CTK_EACH (change, r->changes.changed)
        if ((change->source || S_ISDIR(change->mode) || S_ISFIFO(change->mode)) &&
            !apply(r, change, err))
            return false;
    if (has_all)
        repeat_deletions(r, true);
    return report(r, err);
}
