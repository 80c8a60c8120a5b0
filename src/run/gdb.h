/* Debugging one of the target's programs. */
#ifndef CTK_RUN_GDB_H
#define CTK_RUN_GDB_H

#include "internal.h"

typedef struct {
    ctk_arena *arena;
    const ctk_tree *tree;
    const ctk_run_request *request;
    ctk_outcome *outcome;
    const char *scratch;
    ctk_buffer script;
    pid_t *qemu; /* 0 once it has ended */
} ctk_gdb;

/* Finds the debugger, before anything is started or sent. */
bool ctk_gdb_check(const ctk_tree *tree, const ctk_run_request *request, ctk_error *err);
/* These return when gdb has ended; with a gdb_script, when the program has. */
bool ctk_gdb_here(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
                  ctk_outcome *outcome, ctk_error *err);
bool ctk_gdb_on_board(ctk_remote *board, const ctk_tree *tree, ctk_outcome *outcome,
                      ctk_error *err);

/* The steps that gdb_shell.c shares. */
bool ctk_gdb_open(ctk_gdb *s, ctk_error *err);
/* Forks the process that becomes QEMU, and kills it with the arena. It stays in our process group,
 * since Ctrl-C stops the program only by reaching QEMU. */
bool ctk_gdb_fork(ctk_gdb *s, ctk_error *err);
/* Waits until QEMU has made SOCKET, which may be NULL, or has ended. */
bool ctk_gdb_await(const ctk_gdb *s, const char *socket, ctk_error *err);
/* gdb tries a library's path below the SYSROOT, and then its bare name in DIRECTORIES. */
bool ctk_gdb_attach(ctk_gdb *s, const char *program, const char *sysroot, ctk_strings directories,
                    const char *target, ctk_error *err);

#endif
