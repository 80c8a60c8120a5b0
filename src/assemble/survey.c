/* Which files of a tree are as assembly left them. An edit may keep the size and the modification
 * time, but no one can set the time of the last change, so only files with a later one are read. */
#include "ctk/assemble/assemble.h"
#include "ctk/base/parallel.h"
#include "ctk/tree/tree.h"

enum {
    MAX_NAMED = 5
};

typedef struct {
    const ctk_old_tree *old;
    ctk_files files;
    bool *edited; /* one for each file */
} survey;

bool ctk_tree_may_replace(const char *path, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings all = {0};
    ctk_strings names = {0};
    if (ctk_is_directory(path) && !ctk_list_directory(&arena, path, &all, err))
        return false;
    CTK_EACH (name, all)
        if (!ctk_is_stage_name(*name))
            CTK_PUSH(&arena, names, *name);
    if (!names.count || ctk_is_tree(path))
        return true;
    ctk_fail(err, CTK_USAGE, "%s is not a tree, and is not empty: it holds %s", path,
             ctk_first_few(&arena, names, MAX_NAMED));
    return ctk_remedy(err, "give -o a new or empty directory");
}

bool ctk_tree_is_intact(ctk_arena *arena, const char *path, ctk_bytes *lock, ctk_made_tree *made)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_differences differences;
    ctk_record record;
    ctk_error not_intact;
    if (!ctk_record_load(&scratch, path, &record, &not_intact) ||
        !ctk_equal(record.tool, ctk_tool_identity(&scratch)) ||
        !ctk_record_compare(&scratch, path, &record, NULL, &differences, &not_intact) ||
        differences.count)
        return false;
    const uint64_t size = ctk_record_size(&record);
    if (!ctk_read_file(arena, ctk_path_join(arena, path, CTK_LOCK_FILE), size, lock, &not_intact))
        return false;
    *made = (ctk_made_tree){path, made->target, size, record.entries.count, .up_to_date = true};
    return true;
}

static const char *note_key(ctk_arena *arena, const char *root)
{
    return ctk_format(arena, "intact tree %s", ctk_absolute_path(arena, root));
}

/* Copying the tree, or changing all its modes, gives the record another one. */
static const char *record_state(ctk_arena *arena, const char *root, int64_t *changed)
{
    struct stat status = {0};
    stat(ctk_path_join(arena, root, CTK_RECORD_FILE), &status);
    *changed = ctk_changed_ns(&status);
    return ctk_format(arena, "%ju %jd", (uintmax_t)status.st_ino, (intmax_t)*changed);
}

void ctk_tree_note_intact(ctk_store *store, const char *root)
{
    CTK_SCOPED_ARENA(arena);
    int64_t now;
    if (utimensat(AT_FDCWD, ctk_path_join(&arena, root, CTK_RECORD_FILE), CTK_FIXED_TIMES, 0) == 0)
        ctk_store_remember(store, note_key(&arena, root), record_state(&arena, root, &now));
}

/* A new hard link, such as the next tree's, also counts as a change. */
static bool is_known_intact(const survey *s, const ctk_file *file)
{
    const struct stat *now = &file->status, *seen = ctk_map_get(&s->old->intact, file->path);
    if (now->st_mtim.tv_sec != CTK_FIXED_MTIME)
        return false;
    return ctk_changed_ns(now) < s->old->intact_ns ||
           (seen && seen->st_ino == now->st_ino && seen->st_size == now->st_size &&
            (now->st_nlink > seen->st_nlink || ctk_changed_ns(now) == ctk_changed_ns(seen)));
}

static bool compare_file(size_t index, void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const survey *s = context;
    const ctk_file *file = &s->files.items[index];
    const ctk_record_entry *entry =
        is_known_intact(s, file) ? NULL : ctk_record_find(&s->old->record, file->path);
    if (!entry)
        return true;
    const char *path = ctk_path_join(&arena, s->old->root, file->path);
    ctk_digest digest;
    if (S_ISLNK(file->status.st_mode))
        s->edited[index] = !ctk_equal(ctk_read_link(&arena, path), entry->link);
    if (!S_ISREG(file->status.st_mode))
        return true;
    if (!(file->status.st_mode & S_IRUSR))
        chmod(path, file->status.st_mode | S_IRUSR);
    if (!ctk_hash_file(path, &digest, NULL, err))
        return false;
    s->edited[index] = entry->link || !ctk_equal(digest.hex, entry->sha256.hex);
    return true;
}

static bool check_no_added_files(ctk_arena *arena, const survey *s, ctk_error *err)
{
    ctk_strings added = {0};
    CTK_EACH (file, s->files)
        if (ctk_record_lacks(s->old->root, &s->old->record, file))
            CTK_PUSH(arena, added, file->path);
    if (!added.count)
        return true;
    ctk_fail(err, CTK_USAGE, "replacing the tree %s would lose files that are not its own: %s",
             s->old->root, ctk_first_few(arena, added, MAX_NAMED));
    return ctk_remedy(err, "move them out, or add --force to have them deleted");
}

static bool fail_without_record(const char *root, ctk_error *err)
{
    err->status = CTK_USAGE;
    ctk_context(err, "cannot tell which files in %s are the tree's own", root);
    return ctk_remedy(err, "name another directory, or add --force to replace all that it holds");
}

bool ctk_old_tree_survey(ctk_arena *arena, ctk_store *store, ctk_old_tree *old, bool force,
                         ctk_error *err)
{
    survey s = {.old = old};
    if (!ctk_tree_may_replace(old->root, err))
        return false;
    if (!ctk_is_tree(old->root))
        return true;
    if (!old->record.entries.count && !ctk_record_load(arena, old->root, &old->record, err))
        return force || fail_without_record(old->root, err);
    if (!ctk_walk_in_parallel(arena, old->root, &s.files, err) ||
        !(force || check_no_added_files(arena, &s, err)))
        return false;
    if (!ctk_equal(record_state(arena, old->root, &old->intact_ns),
                   ctk_store_recall(store, note_key(arena, old->root))))
        old->intact_ns = 0;
    s.edited = ctk_alloc(arena, s.files.count, sizeof *s.edited);
    if (!ctk_parallel(s.files.count, 0, compare_file, &s, err))
        return ctk_context(err, "cannot save the edited files of %s", old->root);
    old->edited = (ctk_files){0};
    old->directories = (ctk_strings){0};
    CTK_EACH (file, s.files)
        if (s.edited[file - s.files.items])
            CTK_PUSH(arena, old->edited, *file);
        else if (S_ISDIR(file->status.st_mode))
            CTK_PUSH(arena, old->directories, file->path);
        else
            ctk_map_put(arena, &old->intact, file->path, &file->status);
    return true;
}
