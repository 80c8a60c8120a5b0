/* Programs that the tool runs on the host, as profiles/host-programs.json lists them. Where the
 * host has no suitable one, it comes from the tree's OS with all its libraries, and starts through
 * that OS's loader. No AppArmor profile names it, so it keeps this process's. */
#ifndef CTK_PLAN_HOST_PROGRAMS_H
#define CTK_PLAN_HOST_PROGRAMS_H

#include "ctk/catalog/catalog.h"
#include "ctk/plan/lock.h"

/* A package comes from its OS's signed index through the store, so mirrors, --offline and the cache
 * apply. No lockfile names it, as its suite drops old files. Dependencies are not followed. */
typedef struct {
    const char *name;
    const char *architecture; /* "amd64" */
    const char *os;
} ctk_host_package;

/* The newest version, if its source has the file. ctk_store_export puts it in a mirror, with the
 * indexes that name it. */
bool ctk_host_package_for_mirror(ctk_catalog *catalog, const ctk_host_package *package,
                                 ctk_blob *blob, ctk_error *err);
/* The package's files that FILTER wants, verified, in the cache. Once it has been fetched, no
 * source is asked again while the cache has it. */
bool ctk_host_package_fetch(ctk_catalog *catalog, const ctk_host_package *package,
                            const ctk_filter *filter, ctk_members *members, ctk_error *err);

/* The words that start the program NAME. They work until the arena is freed. */
bool ctk_host_program(ctk_arena *arena, const char *name, const ctk_target *target,
                      const ctk_store_options *sources, ctk_strings *argv, ctk_error *err);
/* Appends the program's packages for a mirror, if the source has them all. */
void ctk_host_program_add_blobs(ctk_catalog *catalog, const char *name, const ctk_target *target,
                                ctk_blobs *blobs);

#endif
