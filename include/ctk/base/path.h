/* Paths as text. Nothing here looks at the file system, except through a caller's symlink reader.
 */
#ifndef CTK_BASE_PATH_H
#define CTK_BASE_PATH_H

#include "ctk/base/text.h"

/* An empty A or B leaves the other. */
char *ctk_path_join(ctk_arena *arena, const char *a, const char *b);
const char *ctk_path_name(const char *path);
/* "" for a bare name, "/" for a child of the root. */
char *ctk_path_parent(ctk_arena *arena, const char *path);
/* The number of slashes in it. */
size_t ctk_path_depth(const char *path);
/* Is PATH the DIRECTORY or below it? Both must be normal. Everything is inside "". */
bool ctk_path_is_inside(const char *path, const char *directory);
/* Relative, not empty, and free of `..` and of control characters. */
bool ctk_path_is_confined(const char *path);

/* PATH seen from a root, with no leading, doubled or trailing slash and no `.` or `..`. A `..` at
 * the root stays there and sets ESCAPED, which may be NULL. */
char *ctk_path_normal(ctk_arena *arena, const char *path, bool *escaped);
/* The relative path from DIRECTORY to PATH, both normal and under one root. */
char *ctk_path_relative(ctk_arena *arena, const char *directory, const char *path);

/* Returns the target of the symlink at PATH, or NULL if PATH is not a symlink. */
typedef const char *ctk_link_reader(ctk_arena *arena, const char *path, const void *context);
/* As ctk_path_normal, but follows symlinks as the kernel would inside a chroot. An absolute symlink
 * also sets ESCAPED. Returns NULL for a loop. The result need not exist. */
char *ctk_path_resolve(ctk_arena *arena, const char *path, ctk_link_reader *read_link,
                       const void *context, bool *escaped);

#endif
