/* What a machine says of itself, and where that differs from what a tree is for. */
#ifndef CTK_RUN_MACHINE_H
#define CTK_RUN_MACHINE_H

#include "ctk/base/json.h"
#include "ctk/plan/lock.h"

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

/* The shell script whose output ctk_machine_parse reads. */
const char *ctk_machine_script(void);
ctk_machine ctk_machine_parse(ctk_arena *arena, const char *output);
/* This machine. */
bool ctk_machine_read(ctk_arena *arena, ctk_machine *machine, ctk_error *err);
/* One sentence for each difference that matters. */
ctk_strings ctk_machine_differences(ctk_arena *arena, const ctk_machine *machine,
                                    const ctk_target *target);

/* What follows "MARK " on the first line of OUTPUT that starts with it, or NULL. Login scripts and
 * libraries print what they like, so everything that we read is marked. */
const char *ctk_marked_line(ctk_arena *arena, const char *output, const char *mark);

#endif
