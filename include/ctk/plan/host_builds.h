/* The host's packages that do the work of an Arm package: profiles/host-builds.json. In it, {n} is
 * the number in a package's name, as in g++-12. */
#ifndef CTK_PLAN_HOST_BUILDS_H
#define CTK_PLAN_HOST_BUILDS_H

#include "ctk/plan/resolve.h"

typedef struct {
    ctk_strings host;   /* the host's packages; the first has the programs */
    const char *number; /* "" if the name has none */
    const cJSON *entry;
} ctk_host_build;

/* False if the Arm PACKAGE has none. */
bool ctk_host_build_find(ctk_arena *arena, const cJSON *table, const char *package,
                         ctk_host_build *build);
/* May the host's package of this version stand in for the Arm one? */
bool ctk_host_build_fits(ctk_arena *arena, const ctk_host_build *build, const char *arm_version,
                         const char *host_version);
/* The name of the rule for the package's file at PATH in the root; NULL if it stays Arm. */
const char *ctk_host_build_rule(ctk_arena *arena, const ctk_host_build *build, const char *path);

typedef struct {
    const cJSON *table;
    ctk_skip_policy skip;     /* for the resolver */
    ctk_requirements runtime; /* what programs from elsewhere need, such as nvcc */
} ctk_host_rules;

ctk_host_rules ctk_host_rules_load(ctk_arena *arena);
/* Adds the host build of PACKAGE to NEEDS: of the versions that fit its VERSION, the held one or
 * else the newest. False if it has none, or the resolver's indexes lack it. */
bool ctk_host_build_want(ctk_arena *arena, const ctk_host_rules *rules,
                         const ctk_resolver *resolver, const char *package, const char *version,
                         ctk_requirements *needs);

#endif
