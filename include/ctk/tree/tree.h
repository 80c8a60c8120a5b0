/* An assembled tree, as the commands that use one see it. */
#ifndef CTK_TREE_TREE_H
#define CTK_TREE_TREE_H

#include "ctk/plan/lock.h"
#include "ctk/tree/root.h"

#define CTK_LOCK_FILE "ctk-sysroot.lock"
#define CTK_RECORD_FILE "share/ctk-sysroot/record.json"
#define CTK_IGNORE_FILE ".gitignore"
#define CTK_IGNORE_TEXT "# ctk-sysroot makes this tree from the project's lockfile.\n*\n"

typedef struct {
    const char *root; /* absolute, with links resolved */
    ctk_lock lock;
    const ctk_target *target;
} ctk_tree;

/* A tree that has lost a file is still one, so that it can be verified and replaced. A lockfile
 * does not make one: a project's directory has that too. */
bool ctk_is_tree(const char *path);
/* Fails with status 2 if PATH is no tree. */
bool ctk_tree_open(ctk_arena *arena, const char *path, ctk_tree *tree, ctk_error *err);
/* The absolute name of a path in the tree. */
const char *ctk_tree_path(ctk_arena *arena, const ctk_tree *tree, const char *path);
/* The directories that the target's loader searches, in its order, relative to the tree:
 * "sysroot/usr/lib/aarch64-linux-gnu" and so on. They are listed in sysroot/etc/ld.so.conf. */
ctk_strings ctk_tree_system_directories(ctk_arena *arena, const ctk_tree *tree);
/* Those of them that lie in the target's prefixes, as the board names them: "/opt/ros/humble/lib".
 * The board's loader searches them only where a run path or LD_LIBRARY_PATH says so. */
ctk_strings ctk_tree_prefix_directories(ctk_arena *arena, const ctk_tree *tree);
/* Says which build tools cannot work with the characters in a tree's absolute path. */
void ctk_tree_warn_of_path(const char *root);

/* environment.c. What env.sh sets. */
typedef struct {
    const char *name;
    const char *value;
    const char *prepended; /* for a search path, what the value adds to it; else NULL */
} ctk_variable;
typedef CTK_VECTOR(ctk_variable) ctk_variables;

/* Warns of the variables of this process that would let the host's files into a build. Fails with
 * status 2 where the tree's path cannot be put on PATH. */
bool ctk_tree_environment(ctk_arena *arena, const ctk_tree *tree, ctk_variables *variables,
                          ctk_error *err);

/* output.c. Fails with status 2 if replacing the file or directory OUTPUT would destroy one of the
 * command's INPUTS (files or directories), or a file that belongs to any tree. TREE is the tree
 * that the command reads, or NULL. An OUTPUT that is NULL or "-" passes. */
bool ctk_check_output(const char *output, const ctk_tree *tree, ctk_strings inputs, ctk_error *err);

/* generate_bazel.c. Makes OUTPUT one Bazel module for all the lock's trees. Does nothing for a lock
 * of one tree, and only warns where somebody else's file is in the way. */
bool ctk_generate_for_all(const ctk_lock *lock, const char *output, ctk_error *err);

#endif
