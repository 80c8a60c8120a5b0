/* Messages for people. Control characters other than newline and tab are shown as \xNN, since
 * names come from archives and servers. Any thread may call these. */
#ifndef CTK_BASE_LOG_H
#define CTK_BASE_LOG_H

#include "ctk/base/error.h"

typedef enum {
    CTK_LOG_QUIET,
    CTK_LOG_NORMAL,
    CTK_LOG_VERBOSE,
} ctk_log_level;

void ctk_log_set_level(ctk_log_level level);
ctk_log_level ctk_log_get_level(void);

/* One line each, on standard error. -q hides all but errors and warnings. */
void ctk_log_error(const ctk_error *err);
void ctk_warn(const char *format, ...) CTK_PRINTF(1);
void ctk_note(const char *format, ...) CTK_PRINTF(1);
void ctk_info(const char *format, ...) CTK_PRINTF(1);
void ctk_debug(const char *format, ...) CTK_PRINTF(1);

/* Is standard error a terminal on which a status line may be drawn? */
bool ctk_log_is_interactive(void);
/* Draws the line that later messages and status lines replace; NULL removes it. */
void ctk_log_status(const char *line);

/* A result, on standard output. No newline is added. */
void ctk_print(const char *format, ...) CTK_PRINTF(1);
/* From now on ctk_print prints nothing. */
void ctk_mute_print(void);

#endif
