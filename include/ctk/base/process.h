/* Other programs. Arguments are passed as they are, never through a shell. */
#ifndef CTK_BASE_PROCESS_H
#define CTK_BASE_PROCESS_H

#include "ctk/base/text.h"

#include <sys/types.h>

typedef struct {
    ctk_strings argv;        /* the program is looked up on PATH */
    ctk_strings environment; /* NAME=VALUE to set, NAME to unset */
    const char *directory;   /* where it runs; NULL for here */
    const char *input;       /* the file on standard input; NULL for none */
    bool passthrough;        /* share our standard streams, and capture nothing */
    unsigned time_limit;     /* seconds; 0 for none */
    bool (*must_end)(void);  /* in place of ctk_interrupted; it may then take its time to end */
} ctk_process;

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    bool timed_out;
    ctk_bytes output; /* both are followed by a NUL */
    ctk_bytes errors;
} ctk_outcome;

/* NULL if it is not on PATH. */
const char *ctk_find_program(ctk_arena *arena, const char *name);
/* Fails with the PACKAGE to install if NAME is not on PATH. */
bool ctk_need_program(const char *name, const char *package, ctk_error *err);

/* Runs it to its end. Fails only if it cannot be started. An interrupt is passed on to a program
 * that was started before it, so programs that clean up can still be run afterwards. */
bool ctk_process_run(ctk_arena *arena, const ctk_process *process, ctk_outcome *outcome,
                     ctk_error *err);
/* Stops the child at the time limit, or once MUST_END, which may be NULL, says so. Returns false,
 * with errno set, if the status is lost. */
bool ctk_process_wait(pid_t pid, unsigned time_limit, bool (*must_end)(void), ctk_outcome *outcome);
/* Replaces this program. Returns only on failure. */
bool ctk_process_exec(const ctk_process *process, ctk_error *err);
/* Forks, and returns false in the child. The parent passes signals on to it, dies of the signal
 * that kills it, and otherwise returns true with its exit STATUS. */
bool ctk_watch_child(int *status);
/* As fork, but the new process has a session of its own and is no child of this one, so a program
 * that replaces this one has no child that it did not start. Gives 0 there, 1 here, or -1. */
int ctk_fork_detached(void);
/* For a forked process that outlives its parent. */
void ctk_close_all_but(const int *kept, size_t count);

#endif
