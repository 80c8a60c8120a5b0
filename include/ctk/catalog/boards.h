/* The JetPack releases among profiles/boards/. */
#ifndef CTK_CATALOG_BOARDS_H
#define CTK_CATALOG_BOARDS_H

#include "ctk/catalog/data.h"

typedef struct {
    const char *profile;
    const char *l4t;
    ctk_strings l4t_releases; /* patterns for the releases that it serves */
    /* The profile whose CUDA and components it has. Some patch releases change neither. */
    const char *stack;
} ctk_jetpack;
typedef CTK_VECTOR(ctk_jetpack) ctk_jetpacks;

ctk_jetpacks ctk_jetpacks_load(ctk_arena *arena);
/* NULL if no built-in profile is for that release. */
const ctk_jetpack *ctk_jetpack_of_l4t(ctk_jetpacks jetpacks, const char *l4t);

#endif
