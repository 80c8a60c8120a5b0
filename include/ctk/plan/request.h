/* A REQUEST, and the trees that it asks for. */
#ifndef CTK_PLAN_REQUEST_H
#define CTK_PLAN_REQUEST_H

#include "ctk/catalog/profile.h"
#include "ctk/plan/lock.h"

/* One tree: a profile with the request's overrides merged over it. */
typedef struct {
    const char *directory; /* NULL where it is the only one */
    const char *host;
    ctk_profile profile;
    bool gpus_asked;        /* so each of them must exist */
    bool compiler_only;     /* no CUDA: the tree only compiles C for the board */
    const ctk_target *held; /* an earlier plan, whose versions stay where they can; or NULL */
} ctk_tree_spec;
typedef CTK_VECTOR(ctk_tree_spec) ctk_tree_specs;

/* As typed. What was not given is NULL or empty; a target may be a list with commas. */
typedef struct {
    const char *host;
    ctk_strings targets;
    ctk_strings profiles;
    const cJSON *overrides; /* a profile document, merged over each profile */
    ctk_tree_specs boards;  /* a project's, in place of the targets and profiles */
} ctk_request;

/* "x86_64" or "aarch64"; TYPED may be NULL for this machine. */
bool ctk_host_name(ctk_arena *arena, const char *typed, const char **host, ctk_error *err);
bool ctk_request_specs(ctk_arena *arena, const ctk_request *request, ctk_tree_specs *specs,
                       ctk_error *err);
/* The distinct, trimmed items of lists that were typed with these SEPARATORS. */
ctk_strings ctk_request_items(ctk_arena *arena, ctk_strings typed, const char *separators);

#endif
