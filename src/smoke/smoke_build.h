/* The smoke test's programs, and how they are built. */
#ifndef CTK_SMOKE_SMOKE_BUILD_H
#define CTK_SMOKE_SMOKE_BUILD_H

#include "ctk/base/process.h"
#include "ctk/tree/tree.h"

typedef struct {
    const char *name;
    const char *path;
    ctk_strings arguments; /* for nvcc: its sources and flags */
    ctk_strings checks;
    bool has_kernels;
    bool
        needs_gpu; /* the emulator will not do; without kernels, it is the one that finds the GPU */
    bool link_only;     /* it has passed once it is built */
    char failure[4096]; /* why it could not be built, or "" */
} ctk_smoke_program;

typedef struct {
    CTK_VECTOR(ctk_smoke_program) programs;
    ctk_strings unchecked; /* the tree's libraries that no program is for */
    ctk_process nvcc;      /* with the directory and the arguments that all programs share */
} ctk_smoke_build;

/* Writes the sources to a temporary directory, and plans the programs for the tree's GPUs. Those
 * that need a GPU are left out unless there MAY_BE_GPU. */
bool ctk_smoke_build_plan(ctk_arena *arena, const ctk_tree *tree, bool may_be_gpu,
                          ctk_smoke_build *build, ctk_error *err);
/* Sets the program's failure if it cannot be built. Any thread may call this. */
void ctk_smoke_build_program(const ctk_smoke_build *build, ctk_smoke_program *program);
/* A process that cannot be started ends with status 127, as in a shell. */
ctk_outcome ctk_smoke_run(ctk_arena *arena, const ctk_process *process);
/* "WHAT ended with status 1", and the relevant lines of what it printed. */
const char *ctk_describe_failure(ctk_arena *arena, const char *what, const ctk_outcome *outcome);

#endif
