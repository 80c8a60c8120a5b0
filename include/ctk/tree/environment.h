/* The cross environment: what a tree's env.sh sets. */
#ifndef CTK_TREE_ENVIRONMENT_H
#define CTK_TREE_ENVIRONMENT_H

#include "ctk/tree/tree.h"

typedef struct {
    const char *name;
    const char *value;
    bool prepend; /* a search path: the value goes before what the variable holds */
} ctk_variable;
typedef CTK_VECTOR(ctk_variable) ctk_variables;

/* Warns of the variables of this process that would let the host's files into a build. Fails with
 * status 2 where the tree's path cannot be put on PATH. */
bool ctk_tree_environment(ctk_arena *arena, const ctk_tree *tree, ctk_variables *variables,
                          ctk_error *err);
/* What the variable holds once it is applied to this process's environment. */
const char *ctk_variable_applied(ctk_arena *arena, const ctk_variable *variable);

#endif
