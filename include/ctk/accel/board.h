/* What makes a root's programs see the board and its GPU. In the runtime directory:
 *
 *     board/                 the board's files; its /proc and /sys come before the machine's
 *     lib/TRIPLET/NAME.so    what /etc/ld.so.preload names; the shim, for the host's triplet */
#ifndef CTK_ACCEL_BOARD_H
#define CTK_ACCEL_BOARD_H

#include "ctk/tree/tree.h"

/* Writes board/, and needs no tree. TARGET and CORES are as for ctk_board_files_of. */
bool ctk_runtime_add_board(const char *directory, const ctk_target *target, unsigned cores,
                           ctk_error *err);
/* Compiles the library that gives Arm programs board/, and the socket options that QEMU lacks.
 * INSIDE is the runtime directory's path in the root. */
bool ctk_board_library_build(const ctk_tree *tree, const char *inside, const char *output,
                             ctk_error *err);
/* Makes the symlinks lib/TRIPLET/NAME. Arm's leads to LIBRARY, a path in the root. */
bool ctk_runtime_add_preload(const char *directory, const char *name, const char *library,
                             ctk_error *err);

/* Gives the line that one of the emulator's scripts prints. */
bool ctk_emulator_ask(ctk_arena *arena, ctk_strings argv, const char **answer, ctk_error *err);
/* The directory of the driver's stand-ins, which are built if the cache lacks them. Sets
 * err->absent for a tree that can have none, as its CUDA is too old. */
bool ctk_emulator_directory(ctk_arena *arena, const ctk_tree *tree, const char **directory,
                            ctk_error *err);

#endif
