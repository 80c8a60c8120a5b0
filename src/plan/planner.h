/* One target's plan while it is being made. */
#ifndef CTK_PLAN_PLANNER_H
#define CTK_PLAN_PLANNER_H

#include "ctk/catalog/manifest.h"
#include "ctk/plan/plan.h"

/* Some packages and their dependencies. */
typedef struct {
    const char *role;              /* "host" or "target" */
    ctk_repositories repositories; /* those that do not serve its architecture are ignored */
    ctk_requirements wanted;
    const ctk_skip_policy *skip; /* NULL takes every dependency, Essential ones too */
} ctk_closure;

/* A copy of it is a point to go back to, since its lists only grow. */
typedef struct {
    ctk_arena *arena;
    ctk_catalog *catalog;
    const ctk_tree_spec *spec;
    const ctk_profile *profile;
    const cJSON *rules;              /* profiles/packages.json */
    const ctk_target *held;          /* the spec's, unless it is of another system */
    CTK_VECTOR(ctk_strings) gpus;    /* the names of each of the profile's, newest first */
    ctk_component_sources overrides; /* the profile's "components" that hold for this CUDA and OS */
    ctk_pins pins;
    ctk_os os;                /* its name is NULL for --os none */
    const cJSON *package_set; /* where CUDA comes as packages; else from the manifest */
    ctk_manifest manifest;
    ctk_target target;
    ctk_requirements os_needs;    /* what the components want from the target's repositories */
    ctk_requirements shell_needs; /* and what they want in the shell only */
    ctk_strings packages;
    ctk_package_indexes own_packages; /* one for each .deb file that was named */
    ctk_closure sysroot; /* what the sysroot was planned from, which the shell starts with */
    bool incomplete;
} ctk_planner;

/* plan.c. Sets what the profile alone decides of the target, and its OS. */
bool ctk_plan_begin(ctk_catalog *catalog, const ctk_tree_spec *spec, ctk_planner *p,
                    ctk_error *err);

/* held.c. Narrows a product's VERSION to the held one, if that is such a version. */
const char *ctk_plan_held_release(const ctk_planner *p, const ctk_component *component,
                                  const char *version);
/* Has the resolver prefer the held versions, also those that its indexes no longer list. */
void ctk_plan_hold_packages(const ctk_planner *p, const char *role, ctk_resolver *resolver);

/* compatibility.c. Sets the target's gcc and GPUs, or refuses the request. */
bool ctk_plan_check_release(ctk_planner *p, const char *cuda, bool trust_table, ctk_error *err);
/* Fails, naming the nearest release that has a build for the target's platform. */
bool ctk_plan_fail_no_build(const ctk_planner *p, const char *cuda, ctk_error *err);
/* Where a GPU is that of a Jetson which the profile is not for. */
void ctk_plan_warn_of_boards(const ctk_planner *p);
/* The component that lets the board's driver run this release; NULL where none is needed. */
const char *ctk_plan_compat_component(const ctk_planner *p, const char *cuda);

/* closure.c */
bool ctk_plan_components(ctk_planner *p, ctk_error *err);
/* Adds a component that a package calls for. One that the target lacks is only a warning. */
bool ctk_plan_implied_component(ctk_planner *p, const char *name, const char *why, ctk_error *err);
/* Goes back to BEFORE with a warning, if ERR is a failure that the optional part NAME may have. */
bool ctk_plan_go_on_without(ctk_planner *p, const ctk_planner *before, const char *name,
                            const ctk_error *err);
/* Sets ERR if a component that was asked for is unknown; else leaves it as it is. */
void ctk_plan_check_names(const ctk_planner *p, ctk_error *err);

/* provider.c. Adds one component's own archives, and gives the release that they are from. VERSION
 * may be NULL. */
bool ctk_plan_provide(ctk_planner *p, const ctk_component *component, const char *version,
                      const char *why, const char **release, ctk_error *err);

/* component_packages.c. Adds a component's packages, all of one version, to what the sysroot needs.
 */
bool ctk_plan_component_packages(ctk_planner *p, const ctk_component_source *source,
                                 const char *why, const char **release, ctk_error *err);
/* Adds those of the NAMES that a repository has. COMPONENT may be NULL. */
bool ctk_plan_optional_packages(ctk_planner *p, ctk_strings names, const char *why,
                                const char *component, ctk_error *err);
void ctk_plan_warn_of_other_releases(const ctk_planner *p, const ctk_resolution *resolution);
/* The components that the chosen packages belong to or need, and that the target lacks. */
ctk_requirements ctk_plan_components_implied(const ctk_planner *p,
                                             const ctk_resolution *resolution);

/* system.c. Refuses a package given as NAME:ARCH with a foreign architecture. */
bool ctk_plan_check_architectures(const ctk_planner *p, ctk_error *err);
bool ctk_plan_system(ctk_planner *p, ctk_error *err);

/* packages.c. Sets the overrides and the pins, once the target has its CUDA. */
void ctk_plan_choose_overrides(ctk_planner *p);
/* The OS's repositories and the profile's for that OS; those marked on_demand only if ON_DEMAND. */
ctk_repositories ctk_plan_repositories(const ctk_planner *p, bool on_demand);
/* Fails with --os none, since WHAT comes as packages. */
bool ctk_plan_need_os(const ctk_planner *p, const char *what, ctk_error *err);
/* Adds NAMES to NEEDS, with {gcc} and {package_triplet} filled in. COMPONENT may be NULL. */
void ctk_plan_want(const ctk_planner *p, ctk_requirements *needs, ctk_strings names,
                   const char *why, const char *component);
/* The base system, and what the components so far need. */
ctk_closure ctk_plan_sysroot_closure(const ctk_planner *p);
/* Reads the closure's indexes. */
bool ctk_plan_resolver(const ctk_planner *p, const ctk_closure *closure, ctk_resolver *resolver,
                       ctk_error *err);
bool ctk_plan_resolve(const ctk_planner *p, const ctk_closure *closure, ctk_resolution *resolution,
                      ctk_error *err);
/* These add nothing if the target takes that file in that way already. */
void ctk_plan_add_archive(ctk_planner *p, const ctk_blob *blob, ctk_archive use);
bool ctk_plan_add_package(ctk_planner *p, const ctk_resolution *resolution,
                          const ctk_choice *choice, ctk_archive use, ctk_error *err);
bool ctk_plan_add_closure(ctk_planner *p, const ctk_closure *closure, const char *layout,
                          const char *component, ctk_error *err);

/* local.c. Adds the profile's archives, and asks for its .deb files as own_packages. */
bool ctk_plan_local_files(ctk_planner *p, ctk_error *err);
/* Adds an archive with another layout, on which a directory's checksum depends. */
bool ctk_plan_add_again(ctk_planner *p, ctk_archive use, ctk_error *err);
/* Adds the board's root, if the profile has one. COMPONENT may be NULL. */
bool ctk_plan_rootfs(ctk_planner *p, const char *layout, const char *component, ctk_error *err);

/* local_layout.c. The layout for an archive or directory whose entry names none. */
const char *ctk_plan_guess_layout(ctk_planner *p, const ctk_blob *blob, const char *file);
bool ctk_plan_refuse_disk_image(ctk_arena *arena, const char *file, ctk_error *err);

/* shell_packages.c. Does nothing unless the shell is among the components. */
bool ctk_plan_shell(ctk_planner *p, ctk_error *err);

#endif
