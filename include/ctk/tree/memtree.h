/* A tree in memory. Symlinks are resolved here and never on disk, so that no archive can make a
 * write leave the tree, and the result does not depend on the order of downloads. */
#ifndef CTK_TREE_MEMTREE_H
#define CTK_TREE_MEMTREE_H

#include "ctk/plan/layout.h"
#include "ctk/plan/lock.h"
#include "ctk/tree/record.h"
#include "ctk/tree/root.h"

/* A symlink, an archive's member, or a text. */
typedef struct {
    const char *path;
    const char *link; /* relative */
    const ctk_member *member;
    ctk_bytes text;
    const ctk_member *shipped; /* the member that a relocated text was made from */
    const char *hard_link;     /* another path with the same member, or NULL */
    bool executable;
    const ctk_archive *owner; /* these two are NULL for what the tool makes */
    const ctk_layout *layout;
    const char *original_target; /* as the archive has it */
    bool leads_to_left_out;      /* a symlink to a part of a root that no tree takes */
} ctk_node;
typedef CTK_VECTOR(ctk_node *) ctk_nodes;

typedef struct {
    ctk_arena *arena;
    const ctk_target *target;
    const ctk_members *members; /* of each of the target's archives */
    ctk_nodes nodes;
    ctk_map by_path;
    ctk_map directories;             /* each to its entries */
    ctk_strings directory_paths;     /* the keys of that map */
    ctk_strings library_directories; /* relative to the sysroot, in the loader's order */
    ctk_strings empty_directories;
    ctk_record record; /* complete once the tree is written */
} ctk_memtree;

/* memtree.c */
/* What is at exactly that path; a symlink is not followed. */
ctk_node *ctk_memtree_at(const ctk_memtree *memtree, const char *path);
/* A path of profiles/sysroot.json, in ROOT. */
const char *ctk_memtree_in_root(const ctk_memtree *memtree, const ctk_root *root, const char *path);
/* Where PATH leads, if to a file or directory; else NULL. */
const char *ctk_memtree_follow(const ctk_memtree *memtree, const char *path);
/* PATH with the symlinks among its directories followed. NULL for a loop. */
const char *ctk_memtree_locate(const ctk_memtree *memtree, const char *path);
/* The paths of the nodes and directories directly in DIRECTORY, oldest first. */
ctk_strings ctk_memtree_entries(const ctk_memtree *memtree, const char *directory);
/* The oldest node at or below PATH. */
const ctk_node *ctk_memtree_first(const ctk_memtree *memtree, const char *path);
/* The node that makes PATH impossible: a file among its directories, or one below it. Else NULL. */
const ctk_node *ctk_memtree_obstacle(const ctk_memtree *memtree, const char *path);
/* Is there no obstacle, and at most a dangling symlink? */
bool ctk_memtree_is_vacant(const ctk_memtree *memtree, const char *path);
/* Replaces any node at its path. */
void ctk_memtree_put(ctk_memtree *memtree, ctk_node node);
/* The tool's own files and symlinks. A text that begins with #! is executable. */
void ctk_memtree_put_text(ctk_memtree *memtree, const char *path, ctk_bytes text);
void ctk_memtree_put_symlink(ctk_memtree *memtree, const char *path, const char *destination);
/* A symlink that belongs to the same archive as its DESTINATION, which must exist. */
void ctk_memtree_put_alias(ctk_memtree *memtree, const char *path, const char *destination);
/* The nodes directly in DIRECTORY, sorted. */
ctk_nodes ctk_memtree_list(const ctk_memtree *memtree, const char *directory);
/* Removes those whose path has been set to NULL. */
void ctk_memtree_compact(ctk_memtree *memtree);
void ctk_memtree_sort(ctk_memtree *memtree);

/* populate.c. LAYOUTS and MEMBERS run parallel to the target's archives. */
bool ctk_memtree_populate(ctk_memtree *memtree, const ctk_layout *const *layouts,
                          const ctk_members *members, ctk_error *err);
/* sysroot.c. Does in ROOT what installing its packages would have done, and finds the directories
 * that its loader searches, relative to it. */
bool ctk_memtree_configure(ctk_memtree *memtree, const ctk_root *root,
                           ctk_strings *library_directories, ctk_error *err);
/* Configures the sysroot, and leaves no dangling symlink in the tree. */
bool ctk_memtree_finish_sysroot(ctk_memtree *memtree, ctk_error *err);
/* vendor.c. One of the steps of configuring. */
bool ctk_memtree_apply_vendor_rules(ctk_memtree *memtree, const ctk_root *root, ctk_error *err);
/* symlinks.c. Also sorts the nodes. */
void ctk_memtree_drop_dangling_symlinks(ctk_memtree *memtree);
/* relocate.c. Makes absolute paths in pkg-config files, CMake files and linker scripts follow. */
bool ctk_memtree_relocate(ctk_memtree *memtree, ctk_error *err);
/* generate.c */
bool ctk_memtree_generate(ctk_memtree *memtree, ctk_error *err);
/* write.c. Adds the record, and writes it all into the empty directory ROOT. Files that
 * OLD has too are taken from there; it may be NULL. */
bool ctk_memtree_write(ctk_memtree *memtree, ctk_store *store, const ctk_old_tree *old,
                       const char *root, ctk_error *err);

#endif
