/* The dispatcher's table: a directory with one entry for each Arm file that has a host build. An
 * entry is named after the file's identity, so it holds in any root, and never for another file. */
#ifndef CTK_ACCEL_TABLE_H
#define CTK_ACCEL_TABLE_H

#include "ctk/plan/host_builds.h"
#include "ctk/tree/record.h"
#include "ctk/tree/tree.h"

/* A directory of unpacked host packages, with their own loader and C library. */
typedef struct {
    const char *path; /* as the caller sees it */
    const char *name; /* relative to the runtime directory: "locked" or "fetched/KEY" */
} ctk_host_prefix;

typedef struct {
    const char *arm_file; /* as the caller sees it */
    const char *path;     /* its real path in the root */
    ctk_host_prefix prefix;
    /* A package's file has these two. */
    const ctk_host_build *build;
    const char *version;
    /* Any other names its host program, relative to the runtime directory. PREFIX then only
     * supplies the libraries. */
    const char *program;
    bool is_host_only;   /* ARM_FILE is that program itself */
    bool has_fixed_time; /* the root is an image's, where it has CTK_FIXED_MTIME */
} ctk_table_program;

/* Adds the entry to the table in DIRECTORY, atomically. A file that is no ELF file, has no rule or
 * has no counterpart in the prefix is left out. ADDED may be NULL. */
bool ctk_table_add(const cJSON *rules, const char *directory, const ctk_table_program *program,
                   bool *added, ctk_error *err);
/* Adds an empty entry: the file runs under QEMU, and the dispatcher does not ask about it. */
bool ctk_table_refuse(const char *directory, const char *arm_file, ctk_error *err);

/* The programs of a tree's shell that have entries, relative to its root. */
typedef struct {
    ctk_strings arm;
    ctk_strings cuda; /* the host's own, which have no loader in the root */
} ctk_locked_programs;

/* Fills DIRECTORY with the entries of the tree's locked host builds. */
bool ctk_table_add_locked(ctk_arena *arena, const ctk_tree *tree, const ctk_record *record,
                          bool for_image, const char *directory, ctk_locked_programs *programs,
                          ctk_error *err);
/* NULL for a tree that has no QEMU. */
const char *ctk_locked_qemu_version(const ctk_target *target);

#endif
