/* What a machine says of itself, and running programs in a temporary directory on it. */
#ifndef CTK_RUN_BOARD_H
#define CTK_RUN_BOARD_H

#include "ctk/run/run.h"

/* Each text is NULL where the machine did not tell. */
typedef struct {
    const char *arch;   /* "aarch64" */
    const char *os;     /* "ubuntu-22.04" */
    const char *glibc;  /* "2.35" */
    const char *l4t;    /* "36.4.3" */
    const char *model;  /* the board's name, else its first GPU's */
    const char *soc;    /* "tegra234" */
    const char *driver; /* as nvidia-smi gives it */
    ctk_strings gpus;   /* "sm_87"; Thor has two names */
} ctk_machine;

/* machine.c. This machine. */
bool ctk_machine_read(ctk_arena *arena, ctk_machine *machine, ctk_error *err);
/* The built-in profile for an L4T release, and the nearest of its major release; or NULL. */
const char *ctk_jetpack_of_l4t(ctk_arena *arena, const char *l4t);
const char *ctk_nearest_jetpack(ctk_arena *arena, const char *l4t);
/* One sentence for each difference that matters. */
ctk_strings ctk_machine_differences(ctk_arena *arena, const ctk_machine *machine,
                                    const ctk_target *target);
/* What follows "MARK " on the first line of OUTPUT that starts with it, or NULL. Login scripts and
 * libraries print what they like, so everything that we read is marked. */
const char *ctk_marked_line(ctk_arena *arena, const char *output, const char *mark);

typedef struct ctk_remote ctk_remote;
/* The arguments of each job. The first is a program or script on this machine. */
typedef CTK_VECTOR(ctk_strings) ctk_board_jobs;

/* board.c. The request's destination. When the arena is freed, the program is stopped, the
 * directory is removed and the connection is closed. */
ctk_remote *ctk_board_new(ctk_arena *arena, const ctk_run_request *request);
/* A board that cannot be reached, or is lost, gives status 3. */
bool ctk_board_connect(ctk_remote *board, ctk_machine *machine, ctk_error *err);
/* payload.c. Bundles the jobs' programs and copies over what the board lacks. Call it once. */
bool ctk_board_send(ctk_remote *board, const ctk_tree *tree, ctk_board_jobs jobs, ctk_error *err);
/* Runs the job of that index. Of HOW, only passthrough and time_limit count. */
bool ctk_board_run(ctk_remote *board, size_t job, ctk_process how, ctk_outcome *outcome,
                   ctk_error *err);

typedef struct {
    ctk_machine machine;
    const char *builtin;  /* the nearest built-in profile */
    bool exact;           /* it serves as it is */
    cJSON *document;      /* a profile file that extends it with the machine's own OS and GPUs */
    ctk_strings warnings; /* these have been printed */
} ctk_match;

/* probe.c. NAME is the document's. Fails with status 2 if no profile can describe the machine. */
bool ctk_probe(ctk_arena *arena, const char *destination, const char *name, ctk_match *match,
               ctk_error *err);
/* An OS whose programs run on that C library: USUAL if it can be, else the newest, else NULL. */
const char *ctk_compatible_os(ctk_arena *arena, const char *glibc, const char *usual);

#endif
