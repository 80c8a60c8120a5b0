/* The runtime directory: all that runs a root's Arm programs, kept outside that root.
 *
 *     dispatcher, shim.so, settings, the rules' own files    written by ctk_runtime_install
 *     qemu
 *     locked/, table/             a tree's host builds, and their entries
 *     fetched/, fetched/table/    host builds that were fetched on demand, and their entries
 *     fetched/socket              where the dispatcher asks for one
 *     asked/                      the programs that it has asked about
 *     root/                       the programs that stubs hide
 *     timings
 *
 * The caller mounts or copies those that it has. */
#ifndef CTK_ACCEL_RUNTIME_H
#define CTK_ACCEL_RUNTIME_H

#include "ctk/base/text.h"

typedef struct {
    const char *inside;       /* the directory's path in the root */
    const char *cpu;          /* the profile's, or NULL */
    const char *qemu_version; /* NULL to leave the CPU model to QEMU_CPU */
    const char *release;      /* the kernel's, for uname; or NULL */
    bool no_host_builds;
    bool timings;
    bool has_many_roots; /* so the server is asked for the runtime directory of each */
    /* Such a directory has these two: the first one, whose QEMU, host builds and timings it shares,
     * and what Arm programs preload. They also search its driver/. */
    const char *parent, *preload;
} ctk_runtime_options;

bool ctk_runtime_install(const char *directory, const ctk_runtime_options *options, ctk_error *err);
/* Makes the symlink PATH, and its directory. */
bool ctk_runtime_link(const char *path, const char *target, ctk_error *err);
/* Makes each of PATHS below DIRECTORY a stub: a copy of the dispatcher, which runs the program
 * of that path in root/. */
bool ctk_runtime_write_stubs(const char *directory, const char *inside, ctk_strings paths,
                             ctk_error *err);
/* Changes whenever the dispatcher or a rule does. */
const char *ctk_runtime_identity(ctk_arena *arena);
/* Prints the file "timings" as a table, to standard error. */
void ctk_runtime_print_timings(const char *path);

#endif
