#include "internal.h"

static bool fail_differences(const char *root, ctk_strings differences, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_fail(err, CTK_FAILED, "%s differs from its record: %s", root,
             ctk_first_few(&arena, differences, 10));
    return ctk_remedy(err, "keep your own files elsewhere, and make the tree again: "
                           "ctk-sysroot --lock TREE/" CTK_LOCK_FILE " -o TREE --force");
}

static const char *const wording[] = {
    [CTK_FILE_ADDED] = "was added",
    [CTK_FILE_MISSING] = "is missing",
    [CTK_FILE_CHANGED] = "was changed",
    [CTK_FILE_NOT_EXECUTABLE] = "has another mode",
    [CTK_FILE_NOW_EXECUTABLE] = "has another mode",
};

bool ctk_contents_list(ctk_arena *arena, const ctk_tree *tree, ctk_record *record, ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    ctk_files files = {0};
    ctk_differences found;
    if (!ctk_record_load(arena, tree->root, record, err) ||
        !ctk_record_compare(&scratch, tree->root, record, &files, &found, err))
        return false;
    ctk_strings differences = {0};
    CTK_EACH (each, found)
        if (each->kind != CTK_FILE_TOUCHED)
            CTK_PUSH(&scratch, differences,
                     ctk_format(&scratch, "%s %s", each->path, wording[each->kind]));
    return !differences.count || fail_differences(tree->root, differences, err);
}

bool ctk_sink_hashing(void *context, ctk_bytes piece, ctk_error *err)
{
    const ctk_hashing_sink *next = context;
    ctk_hasher_add(next->hasher, piece.data, piece.size);
    return next->sink(next->context, piece, err);
}

bool ctk_contents_read(const char *root, const ctk_record_entry *entry, ctk_sink *sink,
                       void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    CTK_SCOPED_HASHER(hasher);
    const char *path = ctk_path_join(&arena, root, entry->path);
    CTK_SCOPED_FD fd = ctk_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    if (fd < 0 && errno != ENOENT && errno != ELOOP)
        return ctk_fail_errno(err, "cannot read %s", path);
    const char *what = wording[fd < 0 && errno == ENOENT ? CTK_FILE_MISSING : CTK_FILE_CHANGED];
    if (fd >= 0 &&
        !ctk_read_all(fd, path, ctk_sink_hashing, &(ctk_hashing_sink){&hasher, sink, context}, err))
        return false;
    const ctk_digest digest = ctk_hasher_finish(&hasher);
    return (fd >= 0 && ctk_equal(digest.hex, entry->sha256.hex)) ||
           fail_differences(root, CTK_ARGV(&arena, ctk_format(&arena, "%s %s", entry->path, what)),
                            err);
}
