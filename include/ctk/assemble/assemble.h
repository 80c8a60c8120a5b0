/* From a lock to its trees. */
#ifndef CTK_ASSEMBLE_ASSEMBLE_H
#define CTK_ASSEMBLE_ASSEMBLE_H

#include "ctk/base/stage.h"
#include "ctk/plan/host_programs.h"
#include "ctk/plan/lock.h"
#include "ctk/store/store.h"
#include "ctk/tree/record.h"

typedef struct {
    const char *path;
    const ctk_target *target;
    uint64_t size;
    size_t files;
    bool up_to_date;   /* it was there already, and was left alone */
    ctk_record record; /* unless it was up to date */
} ctk_made_tree;
typedef CTK_VECTOR(ctk_made_tree) ctk_made_trees;

/* Where a target's tree goes. DIRECTORY may be NULL. */
const char *ctk_tree_destination(ctk_arena *arena, const char *output, const char *directory);
/* Fails unless PATH is absent, empty, or a tree. */
bool ctk_tree_may_replace(const char *path, ctk_error *err);
/* Is the tree at PATH from this tool, with no file that looks changed or missing? Then it gives
 * its lock, and fills in MADE, whose target must be set. */
bool ctk_tree_is_intact(ctk_arena *arena, const char *path, ctk_bytes *lock, ctk_made_tree *made);

/* Finds which of its files are intact and which edited; a later call reads only what has changed
 * since. Fails as ctk_tree_may_replace, and without FORCE for files that are not the tree's. */
bool ctk_old_tree_survey(ctk_arena *arena, ctk_store *store, ctk_old_tree *old, bool force,
                         ctk_error *err);
/* Notes that the tree is intact now, which saves the next survey from reading its files. */
void ctk_tree_note_intact(ctk_store *store, const char *root);
/* Names each edited file, and keeps a copy of it. */
bool ctk_tree_save_edits(const ctk_stage *stage, const ctk_old_tree *old, ctk_error *err);
/* Replaces each of the tree's files that has a hard link outside the tree with a copy. */
bool ctk_tree_unshare(const char *root, ctk_error *err);

/* Appends the target's archives, with the filters of their layouts. */
bool ctk_target_blobs(ctk_arena *arena, const ctk_target *target, ctk_blobs *blobs, ctk_error *err);

/* FORCE also remakes a tree that is up to date. */
bool ctk_assemble(ctk_arena *arena, ctk_store *store, const ctk_lock *lock, const char *output,
                  bool force, ctk_made_trees *made, ctk_error *err);

#endif
