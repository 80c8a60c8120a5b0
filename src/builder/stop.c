/* Ends a build that cannot have its board, before buildah stores the step or moves a tag.
 *
 * A step may ignore a program's failure, so the program is made to wait: it opens a named pipe that
 * nothing is written to. Once the pipe has a reader, buildah is ended. The pipe also takes the
 * place of a driver that cannot be had, so that only a build that loads the driver is stopped. */
#include "internal.h"

#include "ctk/base/interrupt.h"

#include <signal.h>
#include <stdlib.h>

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
    if (!ctk_build_prepare_stop(build, why, &(ctk_error){0}))
        return;
    CTK_SCOPED_FD reader = ctk_open(CTK_BUILD_STOP, O_RDONLY | O_NONBLOCK, 0);
    ctk_pause(UINT32_MAX, NULL, &(ctk_error){0});
}

bool ctk_build_must_end(void)
{
    /* This fails while there is no reader. */
    if (writer < 0)
        writer = ctk_open(CTK_BUILD_STOP, O_WRONLY | O_NONBLOCK, 0);
    return writer >= 0 || ctk_interrupted();
}

static bool shares_namespace(ctk_arena *arena, pid_t pid, const char *kind)
{
    const char *theirs = ctk_read_link(arena, ctk_format(arena, "/proc/%d/ns/%s", pid, kind));
    return theirs &&
           ctk_equal(theirs, ctk_read_link(arena, ctk_path_join(arena, "/proc/self/ns", kind)));
}

/* buildah's chroot isolation has no PID namespace, which would end a step's daemons. They are in
 * the user namespace that was made for this build, each with its step's mounts. */
bool ctk_build_finish(const ctk_build *build, ctk_error *err)
{
    const ctk_strings names = ctk_optional_names(build->arena, "/proc");
    CTK_EACH (name, names) {
        const pid_t pid = (pid_t)strtol(*name, NULL, 10);
        if (shares_namespace(build->arena, pid, "user") &&
            !shares_namespace(build->arena, pid, "mnt"))
            kill(pid, SIGKILL);
    }
    if (writer >= 0)
        *err = *build->why_stopped;
    return writer < 0;
}
