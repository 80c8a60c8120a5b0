/* What the templates are told about a tree, and the parts of generate.c that render them. */
#ifndef CTK_TREE_VALUES_H
#define CTK_TREE_VALUES_H

#include "ctk/tree/memtree.h"

#include "ctk/base/json.h"

#define CTK_TEMPLATES "src/tree/templates"

/* values.c */
cJSON *ctk_memtree_values(const ctk_memtree *memtree);
/* NAME with only the characters that every build system takes in a name. */
const char *ctk_plain_name(ctk_arena *arena, const char *name);
/* values_libraries.c. Adds "libraries" and "components". */
void ctk_values_add_libraries(const ctk_memtree *memtree, cJSON *values);

/* render.c. SOURCE is an embedded file: a template if its name ends in .in. Nothing is put where
 * it renders to nothing. */
bool ctk_memtree_put_rendered(ctk_memtree *memtree, const char *source, const cJSON *values,
                              const char *path, ctk_error *err);
/* The same for each file below FROM. ARCH and TRIPLET in a name stand for the target's. */
bool ctk_memtree_put_templates(ctk_memtree *memtree, const char *from, const char *to,
                               const cJSON *values, ctk_error *err);
/* generate_compilers.c. The wrappers, and the headers that go with them. */
bool ctk_memtree_put_compilers(ctk_memtree *memtree, const cJSON *values, ctk_error *err);
/* generate_packages.c. The pkg-config files and CMake packages. */
bool ctk_memtree_put_packages(ctk_memtree *memtree, const cJSON *values, ctk_error *err);
/* generate_bazel.c */
bool ctk_memtree_put_bazel_module(ctk_memtree *memtree, ctk_error *err);

#endif
