/* The closure of some packages over Depends and Pre-Depends. */
#ifndef CTK_PLAN_RESOLVE_H
#define CTK_PLAN_RESOLVE_H

#include "ctk/catalog/apt.h"

typedef struct {
    const char *text; /* as in Depends: "a (>= 1) | b" */
    const char *why;
    /* Set for a component's package. Without a skip policy it is taken without dependencies. */
    const char *component;
} ctk_requirement;
typedef CTK_VECTOR(ctk_requirement) ctk_requirements;

/* Packages that prefer one release, or else the nearest: see ctk_pin_prefers. */
typedef struct {
    ctk_strings packages; /* patterns */
    const char *release;
} ctk_pin;
typedef CTK_VECTOR(ctk_pin) ctk_pins;

typedef struct {
    ctk_package_indexes own; /* the user's files: each hides other packages of its name */
    ctk_package_indexes indexes;
    ctk_pins pins;
    ctk_map held; /* by a package's name: the version to keep unless another is needed */
    const ctk_skip_policy *skip; /* for dependencies, never for the needs; NULL skips nothing */
} ctk_resolver;

typedef struct {
    const ctk_package *package;
    const char *version;
    const char *why;
    const char *component;
    const char *needed_by; /* the package whose dependency brought it in, or NULL */
} ctk_choice;

typedef struct {
    CTK_VECTOR(const ctk_choice *) choices;
    ctk_map by_name;
    ctk_map offered;           /* not NULL for a name that a chosen package provides */
    ctk_requirements provided; /* the dependencies that counted so, with their users' component */
} ctk_resolution;

/* Is version A better than B? Best is the newest that is not after RELEASE, which may be NULL. */
bool ctk_pin_prefers(const char *release, const char *a, const char *b);
/* 2 for a held version, 1 for another that needs no held package to change, and otherwise 0. */
int ctk_resolver_keeps(ctk_arena *arena, const ctk_resolver *resolver, const ctk_package *package);
/* Every version of a package, best first: by what it keeps, and then by its pin. */
ctk_packages ctk_resolver_candidates(ctk_arena *arena, const ctk_resolver *resolver,
                                     const char *name);
ctk_strings ctk_resolver_versions(ctk_arena *arena, const ctk_resolver *resolver, const char *name);

/* Takes the best version that every relation admits, and the first alternative whose own
 * dependencies can be met. Failures have status 2. */
bool ctk_resolve(ctk_arena *arena, const ctk_resolver *resolver, ctk_requirements needs,
                 ctk_resolution *resolution, ctk_error *err);

#endif
