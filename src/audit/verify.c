/* A tree's files against its record. */
#include "ctk/audit/verify.h"

#include "check_steps.h"
#include "ctk/base/parallel.h"

static const char REASSEMBLE[] = "assemble the tree again: ctk-sysroot --lock TREE/" CTK_LOCK_FILE
                                 " -o TREE --force (which also deletes files added to it)";

typedef struct {
    const char *path;
    const ctk_record_entry *entry;
    const char *fault; /* or NULL */
} rehash;
typedef CTK_VECTOR(rehash) rehashes;

static int largest_first(const void *a, const void *b)
{
    const rehash *left = a, *right = b;
    if (left->entry->size != right->entry->size)
        return left->entry->size < right->entry->size ? 1 : -1;
    return (left->entry > right->entry) - (left->entry < right->entry);
}

static bool rehash_one(size_t index, void *context, ctk_error *err)
{
    rehash *job = &((rehashes *)context)->items[index];
    ctk_digest digest;
    if (!ctk_hash_file(job->path, &digest, NULL, err))
        job->fault = "cannot be read";
    else if (!ctk_equal(digest.hex, job->entry->sha256.hex))
        job->fault = "has changed: its SHA-256 differs";
    return true;
}

/* Returns false for a difference that does not matter. */
static bool report_difference(ctk_audit *audit, const ctk_difference *difference)
{
    const char *path = difference->path;
    if (difference->kind == CTK_FILE_ADDED)
        ctk_audit_find(audit, CTK_FINDING_UNRECORDED_FILE, path,
                       "keep your own files outside the tree",
                       "was added after the tree was assembled");
    else if (difference->kind == CTK_FILE_MISSING)
        ctk_audit_find(audit, CTK_FINDING_MISSING_FILE, path, REASSEMBLE, "is missing");
    else if (difference->kind == CTK_FILE_CHANGED || difference->kind == CTK_FILE_NOT_EXECUTABLE)
        ctk_audit_find(audit, CTK_FINDING_CHANGED_FILE, path, REASSEMBLE, "has changed: %s",
                       difference->kind == CTK_FILE_CHANGED ? difference->how
                                                            : "it is no longer executable");
    else
        return false;
    return true;
}

static bool compare_with_record(ctk_audit *audit, const ctk_record *record, ctk_files *files,
                                ctk_error *err)
{
    ctk_arena *arena = audit->arena;
    ctk_differences differences;
    ctk_map reported = {0};
    if (!ctk_record_compare(arena, audit->tree->root, record, files, &differences, err))
        return false;
    CTK_EACH (difference, differences)
        if (report_difference(audit, difference))
            ctk_map_put(arena, &reported, difference->path, difference);
    rehashes jobs = {0};
    CTK_EACH (entry, record->entries)
        if (!entry->link && !ctk_map_get(&reported, entry->path))
            CTK_PUSH(arena, jobs, {ctk_tree_path(arena, audit->tree, entry->path), entry, NULL});
    CTK_SORT(jobs, largest_first);
    if (!ctk_parallel(jobs.count, 0, rehash_one, &jobs, err))
        return false;
    CTK_EACH (job, jobs)
        if (job->fault)
            ctk_audit_find(audit, CTK_FINDING_CHANGED_FILE, job->path, REASSEMBLE, "%s",
                           job->fault);
    return true;
}

static void check_link(ctk_audit *audit, const char *path)
{
    CTK_SCOPED_ARENA(arena);
    struct stat status;
    bool escaped = false;
    const char *inner = ctk_resolve_in(&arena, audit->tree->root, path, &escaped);
    if (!escaped && inner &&
        lstat(ctk_short_path(&arena, ctk_tree_path(&arena, audit->tree, inner)), &status) == 0)
        return;
    const char *link = ctk_read_link(&arena, ctk_tree_path(&arena, audit->tree, path));
    const bool of_board = !escaped && audit->target->rootfs && ctk_root_of(path)->is_file_system;
    ctk_audit_suspect(
        audit, !of_board, escaped ? CTK_FINDING_ESCAPING_LINK : CTK_FINDING_DANGLING_LINK, path,
        of_board ? "if a build needs it, copy the board's root again with that file" : REASSEMBLE,
        "is a symlink to %s, which %s", link, escaped ? "leads out of the tree" : "is not there");
}

bool ctk_verify(ctk_arena *arena, const ctk_tree *tree, ctk_report *report, ctk_error *err)
{
    ctk_record record;
    ctk_files files;
    if (!ctk_record_load(arena, tree->root, &record, err))
        return false;
    ctk_audit audit = ctk_audit_open(arena, tree, report);
    ctk_audit_note_limits(&audit);
    audit.subject = tree->root;
    audit.subject_name = "";
    if (!compare_with_record(&audit, &record, &files, err))
        return false;
    CTK_EACH (file, files)
        if (S_ISLNK(file->status.st_mode))
            check_link(&audit, file->path);
    ctk_audit_tree_binaries(&audit, files);
    ctk_audit_gaps(&audit, &record);
    return true;
}
