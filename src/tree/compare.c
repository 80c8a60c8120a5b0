/* A tree's files against its record. */
#include "ctk/tree/record.h"
#include "ctk/tree/tree.h"

static const char *change_of(ctk_arena *arena, const char *root, const ctk_record_entry *entry,
                             const struct stat *status)
{
    if (entry->link)
        return ctk_equal(ctk_read_link(arena, ctk_path_join(arena, root, entry->path)), entry->link)
                   ? NULL
                   : ctk_format(arena, "it was a symlink to %s", entry->link);
    if (!S_ISREG(status->st_mode))
        return "it was a regular file";
    if ((uint64_t)status->st_size == entry->size)
        return NULL;
    return ctk_format(arena, "it has %lld bytes, and had %llu", (long long)status->st_size,
                      (unsigned long long)entry->size);
}

/* STATUS is NULL for a missing file. */
static void compare_entry(ctk_arena *arena, const char *root, const ctk_record_entry *entry,
                          const struct stat *status, ctk_differences *differences)
{
    ctk_difference found = {.path = entry->path, .kind = CTK_FILE_TOUCHED};
    if (!status)
        found.kind = CTK_FILE_MISSING;
    else if ((found.how = change_of(arena, root, entry, status)))
        found.kind = CTK_FILE_CHANGED;
    else if (entry->link ||
             (status->st_mode == (S_IFREG | entry->mode) && status->st_mtime == CTK_FIXED_MTIME))
        return;
    else if ((status->st_mode ^ entry->mode) & S_IXUSR)
        found.kind = entry->mode & S_IXUSR ? CTK_FILE_NOT_EXECUTABLE : CTK_FILE_NOW_EXECUTABLE;
    CTK_PUSH(arena, *differences, found);
}

bool ctk_record_lacks(const char *root, const ctk_record *record, const ctk_file *file)
{
    CTK_SCOPED_ARENA(arena);
    if (S_ISDIR(file->status.st_mode) || ctk_record_find(record, file->path))
        return false;
    /* A project's tree has this file beside those of its record. */
    if (ctk_equal(file->path, CTK_IGNORE_FILE))
        return !ctk_equal(ctk_optional_text(&arena, ctk_path_join(&arena, root, file->path)),
                          CTK_IGNORE_TEXT);
    return !ctk_equal(file->path, CTK_RECORD_FILE);
}

bool ctk_record_compare(ctk_arena *arena, const char *root, const ctk_record *record,
                        ctk_files *files, ctk_differences *differences, ctk_error *err)
{
    *differences = (ctk_differences){0};
    if (!files) {
        CTK_SCOPED_FD fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        struct stat status;
        CTK_EACH (entry, record->entries) {
            CTK_SCOPED_ARENA(scratch);
            bool exists = fstatat(fd, ctk_short_path_at(&scratch, fd, entry->path), &status,
                                  AT_SYMLINK_NOFOLLOW) == 0;
            compare_entry(arena, root, entry, exists ? &status : NULL, differences);
        }
        return true;
    }
    if (!ctk_walk(arena, root, files, err))
        return false;
    ctk_map present = {0};
    CTK_EACH (file, *files) {
        ctk_map_put(arena, &present, file->path, &file->status);
        if (ctk_record_lacks(root, record, file))
            CTK_PUSH(arena, *differences, {file->path, CTK_FILE_ADDED, NULL});
    }
    CTK_EACH (entry, record->entries)
        compare_entry(arena, root, entry, ctk_map_get(&present, entry->path), differences);
    return true;
}
