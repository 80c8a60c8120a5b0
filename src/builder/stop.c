/* Ends a build that cannot have its board, before buildah stores the step or moves a tag.
 *
 * A step may ignore a program's failure, so the program is made to wait: it opens a named pipe that
 * nothing is written to. Once the pipe has a reader, buildah is ended. The pipe also takes the
 * place of a driver that cannot be had, so that only a build that loads the driver is stopped. */
#include "internal.h"

#include "ctk/base/interrupt.h"

static int writer = -1; /* it stays open, so that the reader keeps waiting */

bool ctk_build_prepare_stop(const ctk_build *build, const ctk_error *why, ctk_error *err)
{
    *build->why_stopped = *why;
    ctk_error_set_remedy(build->why_stopped, "%s%sbuild for a plain Arm machine with --no-board",
                         why->remedy, *why->remedy ? "; or " : "");
    return (mkfifo(CTK_BUILD_STOP, 0644) == 0 || errno == EEXIST ||
            ctk_fail_file(err, "write", CTK_BUILD_STOP)) &&
           ctk_write_file(CTK_BUILD_STOP_PROGRAM,
                          ctk_bytes_of("#!/bin/sh\nread line <" CTK_BUILD_STOP "\n"), 0755, err);
}

void ctk_build_stop(const ctk_build *build, const ctk_error *why)
{
    char nothing;
    if (!ctk_build_prepare_stop(build, why, &(ctk_error){0}))
        return;
    CTK_SCOPED_FD reader = ctk_open(CTK_BUILD_STOP, O_RDONLY, 0);
    TEMP_FAILURE_RETRY(read(reader, &nothing, 1));
}

bool ctk_build_must_end(void)
{
    /* This fails while there is no reader. */
    if (writer < 0)
        writer = ctk_open(CTK_BUILD_STOP, O_WRONLY | O_NONBLOCK, 0);
    return writer >= 0 || ctk_interrupted();
}

bool ctk_build_check_not_stopped(const ctk_build *build, ctk_error *err)
{
    if (writer >= 0)
        *err = *build->why_stopped;
    return writer < 0;
}
