/* Placement rules, profiles/layouts.json: where each member of an archive goes in a tree.
 *
 * A rule is [DIRECTORY, PATTERN, DESTINATION], or the name of a layout whose rules stand there. The
 * first rule decides whose DIRECTORY begins the path and whose PATTERN matches the rest. The rest
 * goes below a DESTINATION that ends in a slash; another is the whole new name; null drops it. A
 * rule with {prefix} stands once for each of the target's prefixes that no other rule covers. */
#ifndef CTK_PLAN_LAYOUT_H
#define CTK_PLAN_LAYOUT_H

#include "ctk/plan/lock.h"

typedef struct {
    const char *directory;
    const char *contents; /* a pattern for what is in it */
    const char *pattern;
    const char *destination;
} ctk_layout_rule;

typedef struct {
    CTK_VECTOR(ctk_layout_rule) rules;
    ctk_strings dropped_names; /* the large static libraries */
    ctk_strings kept_names;
    bool rooted; /* the archive is part of a root: its symlinks may be absolute */
    bool flat;   /* it has no top directory */
    bool reports_dangling;
    bool combined;     /* it also holds parts of components that may not have been asked for */
    uint64_t priority; /* in the shell, where two archives have a file, the higher one wins */
    ctk_filter filter;
} ctk_layout;

bool ctk_layout_is_combined(ctk_arena *arena, const char *name);
/* An archive's rules in that target's tree. */
bool ctk_archive_layout(ctk_arena *arena, const ctk_target *target, const ctk_archive *archive,
                        const ctk_layout **layout, ctk_error *err);
/* A member's path in the tree, or NULL if it is left out. */
const char *ctk_layout_place(ctk_arena *arena, const ctk_layout *layout, const char *path);
/* The same for what a symlink points at, which may be a directory. */
const char *ctk_layout_place_any(ctk_arena *arena, const ctk_layout *layout, const char *path);

#endif
