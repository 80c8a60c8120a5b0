/* ctest ends a test at its time limit with SIGKILL, and a run's temporary files can be large. */
#include "internal.h"

#include <sys/file.h>

/* Marks a directory that its run keeps locked. Any other may be in use, or the user's own. */
#define MARKER "ctk-sysroot-run.lock"

/* Removes the directories of dead runs, and leaves a process that waits for the lock of this one.
 * Being no child of ours, that survives a kill of the whole process tree. */
static const char cleaner[] =
    "for old in \"$1\"??????; do\n"
    "  [ ! -L \"$old\" ] && [ -O \"$old\" ] && [ -e \"$old/" MARKER "\" ] &&\n"
    "    flock -n 0 <\"$old\" && rm -rf \"$old\"\n"
    "done\n"
    "setsid sh -c 'exec <\"$0\" && flock 0 && [ -e \"$0/" MARKER "\" ] && rm -rf \"$0\"' \"$0\" &";

bool ctk_run_scratch(ctk_arena *arena, const char **path, ctk_error *err)
{
    if (!ctk_temporary_directory(arena, path, err))
        return false;
    /* The lock is held until this process ends. NFS cannot lock a directory. */
    if (flock(open(*path, O_RDONLY | O_CLOEXEC), LOCK_EX) != 0)
        return true;
    const ctk_process shell = {
        .argv = CTK_ARGV(arena, "/bin/sh", "-c", cleaner, *path, ctk_temporary_prefix(arena))};
    ctk_outcome outcome;
    return ctk_write_file(ctk_path_join(arena, *path, MARKER), ctk_bytes_of(""), 0600, err) &&
           ctk_process_run(arena, &shell, &outcome, err);
}
