/* Running one of the target's programs: here, on the GPU emulator, or on a board. */
#ifndef CTK_RUN_RUN_H
#define CTK_RUN_RUN_H

#include "ctk/base/process.h"
#include "ctk/shell/enter.h"

enum {
    CTK_STATUS_TIMED_OUT = 124, /* as timeout(1) has it */
    CTK_LONGEST_TIME_LIMIT = 10000000,
};

typedef struct {
    ctk_strings argv;
    ctk_strings environment; /* NAME=VALUE */
    ctk_strings library_path;
    unsigned time_limit;     /* seconds; 0 for none */
    const char *cache;       /* the emulator is kept there; NULL for no emulator */
    const char *destination; /* NULL for this machine */
    ctk_strings copies;      /* files and directories for the program's working directory there */
    bool use_board;          /* see ctk_bundle_request */
    ctk_strings shared;      /* what it finds at the same paths as here */
    ctk_strings copy_back;   /* as the program would name them */
    ctk_strings deletable;   /* the directories in which a deletion is repeated here */
    bool gdb;
    const char *gdb_script; /* with gdb: where to write the commands for the user's own debugger */
    ctk_store_options sources; /* for QEMU and patchelf, if they must be fetched */
} ctk_run_request;

/* local.c. Does this machine run the tree's programs by itself, with no QEMU? */
bool ctk_runs_natively(const ctk_tree *tree);
/* The process that runs the request on this machine. */
ctk_process ctk_local_process(ctk_arena *arena, const ctk_tree *tree,
                              const ctk_run_request *request);
/* The process that only builds the emulator. */
ctk_process ctk_emulator_preparation(ctk_arena *arena, const ctk_tree *tree, const char *cache);
/* Writes the emulator's interpreter for this machine to standard output. */
bool ctk_interpreter_print(void);
/* children.c. Sets this process up for the tree's runner: chooses QEMU and its CPU, and lets a
 * program under it start other Arm programs. Where the machine allows none, NO_CHILDREN says why;
 * otherwise its status is CTK_OK. */
bool ctk_prepare_runner(const ctk_tree *tree, const ctk_store_options *sources,
                        ctk_error *no_children, ctk_error *err);
/* The program shares our standard streams. Where nothing is left to do after it, it replaces us. */
bool ctk_run(const ctk_tree *tree, const ctk_run_request *request, int *status, ctk_error *err);
/* gdb_shell.c. Debugs the shell's command from outside. SCRIPT is as a request's gdb_script. */
bool ctk_debug_in_shell(const ctk_tree *tree, ctk_shell_options options, const char *script,
                        int *status, ctk_error *err);
/* environment.c. Is this process part of a ctest run that CTK_SYSROOT_SSH set up? */
bool ctk_is_board_test(void);

#endif
