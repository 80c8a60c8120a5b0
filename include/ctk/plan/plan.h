/* From specs to a lock. Manifests and indexes are read through the catalog; no archive is. */
#ifndef CTK_PLAN_PLAN_H
#define CTK_PLAN_PLAN_H

#include "ctk/plan/layout.h"
#include "ctk/plan/lock.h"
#include "ctk/plan/request.h"
#include "ctk/plan/resolve.h"

/* Sets INCOMPLETE if an optional part was left out only because its source could not be reached. */
bool ctk_plan(ctk_catalog *catalog, ctk_tree_specs specs, ctk_lock *lock, bool *incomplete,
              ctk_error *err);

/* The target's packages, sorted, whose names match a shell PATTERN or contain plain text. Each
 * is the version that --package takes if nothing needs another. */
bool ctk_plan_search(ctk_catalog *catalog, const ctk_tree_spec *spec, const char *pattern,
                     ctk_packages *found, ctk_error *err);

/* Reads the indexes that --package uses, or if there are any, ONLY these repositories'. */
bool ctk_plan_indexes(ctk_catalog *catalog, const ctk_tree_spec *spec, ctk_repositories only,
                      ctk_resolver *resolver, ctk_error *err);

/* The name of every source that planning the specs may use. */
ctk_strings ctk_tree_specs_sources(const ctk_catalog *catalog, ctk_tree_specs specs);

#endif
