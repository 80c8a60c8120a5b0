#include "ctk/assemble/assemble.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/parallel.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/plan/plan.h"
#include "ctk/rootfs/shell_root.h"
#include "ctk/store/cache_prune.h"
#include "ctk/tree/identity.h"
#include "ctk/tree/memtree.h"
#include "ctk/tree/tree.h"

enum {
    /* From archives to tree: near 4 for the compilers, and near 1 for the large libraries. */
    USUAL_GROWTH = 3,
    /* More than the cores, as a disk that discards blocks makes each rmdir wait. */
    REMOVING_THREADS = 16
};

typedef struct {
    ctk_made_tree made;
    const char *lock_text;
    ctk_stage *stage; /* NULL for a tree that is up to date */
    ctk_old_tree old;
    size_t first_blob;
} job;

const char *ctk_tree_destination(ctk_arena *arena, const char *output, const char *directory)
{
    return directory ? ctk_path_join(arena, output, directory) : output;
}

bool ctk_target_blobs(ctk_arena *arena, const ctk_target *target, ctk_blobs *blobs, ctk_error *err)
{
    CTK_EACH (archive, target->archives) {
        const ctk_layout *layout;
        if (!ctk_archive_layout(arena, target, archive, &layout, err))
            return false;
        CTK_PUSH(arena, *blobs,
                 (ctk_blob){archive->name, archive->source, archive->path, archive->sha256,
                            archive->size, &layout->filter, 0});
    }
    return true;
}

static bool is_current(ctk_arena *arena, job *j)
{
    ctk_bytes lock;
    ctk_error unreadable;
    /* The lockfile comes first, since it is far quicker to compare. */
    return ctk_read_file(arena, ctk_path_join(arena, j->made.path, CTK_LOCK_FILE),
                         strlen(j->lock_text), &lock, &unreadable) &&
           ctk_equal(lock.data, j->lock_text) &&
           ctk_tree_is_intact(arena, j->made.path, &lock, &j->made);
}

/* A tree that is up to date needs no lock, so its directory need not be writable. */
static bool prepare(ctk_arena *arena, ctk_arena *stages, ctk_store *store, bool force, job *j,
                    ctk_error *err)
{
    const char *path = j->made.path;
    if (!force && !ctk_stage_exists(path) && is_current(arena, j))
        return true;
    if (!ctk_stage_begin(stages, path, &j->stage, err))
        return false;
    if (!force && is_current(arena, j))
        j->stage = NULL;
    CTK_SCOPED_FD shells = -1;
    return !j->stage || (ctk_tree_exclude_shells(path, &shells, err) &&
                         ctk_old_tree_survey(arena, store, &j->old, force, err));
}

/* The last first, so that a directory comes after those in it. The stage reports what is left. */
static bool remove_old_directory(size_t index, void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const job *j = context;
    const char *directory = j->old.directories.items[j->old.directories.count - 1 - index];
    ctk_remove_all(ctk_path_join(&arena, j->stage->path, directory), err);
    return true;
}

/* Files may have been put there, or a shell entered, during a long download. */
static bool publish(ctk_arena *arena, ctk_store *store, job *j, bool force, ctk_error *err)
{
    CTK_SCOPED_FD shells = -1;
    if (!ctk_tree_exclude_shells(j->made.path, &shells, err) ||
        !ctk_old_tree_survey(arena, store, &j->old, force, err) ||
        !ctk_tree_save_edits(j->stage, &j->old, err) || !ctk_tree_keep_identity(j->stage, err) ||
        !ctk_stage_publish(j->stage, err))
        return false;
    /* The exchange has left the old tree in the stage, which would remove it on one thread. */
    ctk_parallel(j->old.directories.count, ctk_jobs_within_file_limit(REMOVING_THREADS),
                 remove_old_directory, j, err);
    return true;
}

/* A memtree of the job's archives that are the shell's, or of all the others. */
static bool populate(ctk_memtree *memtree, const job *j, bool shell, const ctk_blob *blobs,
                     const ctk_members *members, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    const ctk_archives all = j->made.target->archives;
    const ctk_layout **layouts = ctk_alloc(arena, all.count, sizeof *layouts);
    ctk_members *taken = ctk_alloc(arena, all.count, sizeof *taken);
    ctk_target *target = CTK_NEW(arena, ctk_target);
    *target = *j->made.target;
    target->archives = (ctk_archives){0};
    for (size_t i = 0; i < all.count; i++) {
        if (ctk_is_shell_layout(all.items[i].layout) != shell)
            continue;
        layouts[target->archives.count] = blobs[i].filter->context;
        taken[target->archives.count] = members[i];
        CTK_PUSH(arena, target->archives, all.items[i]);
    }
    memtree->target = target;
    memtree->members = taken;
    return ctk_memtree_populate(memtree, layouts, taken, err);
}

static bool build(ctk_arena *arena, ctk_store *store, job *j, bool force, const ctk_blob *blobs,
                  const ctk_members *members, ctk_error *err)
{
    ctk_memtree memtree = {.arena = arena}, shell = {.arena = arena};
    if (!populate(&memtree, j, false, blobs, members, err) ||
        !ctk_memtree_finish_sysroot(&memtree, err) || !ctk_memtree_relocate(&memtree, err) ||
        !ctk_memtree_generate(&memtree, err) || !populate(&shell, j, true, blobs, members, err) ||
        (shell.nodes.count && !ctk_memtree_add_shell(&memtree, &shell, err)))
        return false;
    ctk_memtree_put_text(&memtree, CTK_LOCK_FILE, ctk_bytes_of(j->lock_text));
    j->made.files = memtree.nodes.count;
    CTK_EACH (node, memtree.nodes)
        if (!(*node)->hard_link)
            j->made.size += (*node)->member ? (*node)->member->size : (*node)->text.size;
    if (!ctk_memtree_write(&memtree, store, force ? NULL : &j->old, j->stage->path, err))
        return ctk_context(err, "cannot write the tree %s", j->made.path);
    j->made.record = memtree.record;
    return true;
}

/* What the old tree was made from was checked in the cache at that time. */
static void trust_old_blobs(const ctk_old_tree *old, ctk_blob *blobs, size_t count)
{
    CTK_SCOPED_ARENA(arena);
    ctk_tree tree;
    ctk_blobs known = {0};
    ctk_error unreadable;
    if (!old->intact_ns || !ctk_equal(old->record.tool, ctk_tool_identity(&arena)) ||
        !ctk_tree_open(&arena, old->root, &tree, &unreadable) ||
        !ctk_target_blobs(&arena, tree.target, &known, &unreadable))
        return;
    for (size_t i = 0; i < count; i++)
        CTK_EACH (blob, known)
            if (ctk_equal(blob->sha256.hex, blobs[i].sha256.hex) &&
                ctk_equal(blob->filter->key, blobs[i].filter->key))
                blobs[i].intact_ns = old->intact_ns;
}

static bool check_output(const ctk_lock *lock, const char *output, ctk_error *err)
{
    if (lock->targets.count == 1 || !ctk_is_tree(output))
        return true;
    ctk_fail(err, CTK_USAGE, "%s is one tree, and this request makes several inside it", output);
    return ctk_remedy(err, "give -o another directory");
}

bool ctk_assemble(ctk_arena *arena, ctk_store *store, const ctk_lock *lock, const char *output,
                  bool force, ctk_made_trees *made, ctk_error *err)
{
    CTK_SCOPED_ARENA(stages);
    CTK_VECTOR(job) jobs = {0};
    ctk_blobs blobs = {0};
    if (!check_output(lock, output, err))
        return false;
    CTK_EACH (target, lock->targets) {
        const ctk_lock own = ctk_lock_of_target(arena, lock, target);
        job j = {
            .made = {.path = ctk_tree_destination(arena, output, target->directory),
                     .target = target},
            .lock_text = ctk_lock_text(arena, &own),
            .first_blob = blobs.count,
        };
        j.old.root = j.made.path;
        if (!prepare(arena, &stages, store, force, &j, err) ||
            (j.stage && !ctk_target_blobs(arena, target, &blobs, err)))
            return false;
        if (!force)
            trust_old_blobs(&j.old, blobs.items + j.first_blob, blobs.count - j.first_blob);
        if (j.stage)
            ctk_warn_if_short_of_space(j.stage->home, ctk_lock_download_size(&own) * USUAL_GROWTH);
        CTK_PUSH(arena, jobs, j);
    }
    ctk_kill_point("locked");
    ctk_members *members = ctk_alloc(arena, blobs.count, sizeof *members);
    if (blobs.count && !ctk_store_unpack(store, blobs.items, blobs.count, members, err))
        return false;
    ctk_kill_point("unpacked");
    CTK_EACH (j, jobs)
        if (j->stage && !build(arena, store, j, force, blobs.items + j->first_blob,
                               members + j->first_blob, err))
            return false;
    CTK_EACH (j, jobs) {
        if (j->stage && !publish(arena, store, j, force, err))
            return false;
        CTK_PUSH(arena, *made, j->made);
    }
    /* This removes the old trees, which changes the files that the new ones share with them. */
    ctk_arena_free(&stages);
    CTK_EACH (j, jobs)
        if (!j->made.up_to_date)
            ctk_tree_note_intact(store, j->made.path);
    return true;
}
