/* Ctrl-C and similar signals only set a flag; the work notices, cleans up and fails. */
#ifndef CTK_BASE_INTERRUPT_H
#define CTK_BASE_INTERRUPT_H

#include "ctk/base/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* Catches SIGINT, SIGTERM and SIGHUP once each, so that a second one kills. Also turns SIGXFSZ and
 * SIGPIPE into errors from write(), and resets SIGCHLD to its default. */
void ctk_interrupt_catch(void);
bool ctk_interrupted(void);
/* Fails if a signal came. */
bool ctk_interrupt_check(ctk_error *err);
/* If a signal came, dies of it, so that the calling shell stops too. */
void ctk_interrupt_raise(void);
/* Dies of the signal that killed a program, so that the caller sees the same death. */
void ctk_die_of(int number);

/* The monotonic clock. */
uint64_t ctk_now_ms(void);
/* Both fail on an interrupt, or once STOP, which may be NULL, is set. */
bool ctk_keep_going(const atomic_bool *stop, ctk_error *err);
bool ctk_pause(uint64_t ms, const atomic_bool *stop, ctk_error *err);

/* Kills this process if CTK_SYSROOT_KILL_AT is NAME: how tests stop a run at an exact step. */
void ctk_kill_point(const char *name);

#endif
