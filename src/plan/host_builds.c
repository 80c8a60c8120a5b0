#include "ctk/plan/host_builds.h"

#define WHY "a host build of the shell"

ctk_host_rules ctk_host_rules_load(ctk_arena *arena)
{
    const cJSON *table = ctk_host_builds_table(arena);
    ctk_host_rules rules = {
        .table = table,
        .skip.names = ctk_json_strings(arena, table, "skips"),
        .skip.used_in_any_section = CTK_ARGV(arena, "*"),
    };
    CTK_DATA_EACH (name, table, "runtime")
        CTK_PUSH(arena, rules.runtime, {.text = name->valuestring, .why = WHY});
    return rules;
}

static const char *best_version(ctk_arena *arena, const ctk_resolver *resolver,
                                const ctk_host_build *build, const char *name, const char *version)
{
    const ctk_strings versions = ctk_resolver_versions(arena, resolver, name);
    CTK_EACH (each, versions)
        if (ctk_host_build_fits(arena, build, version, *each))
            return *each;
    return NULL;
}

bool ctk_host_build_want(ctk_arena *arena, const ctk_host_rules *rules,
                         const ctk_resolver *resolver, const char *package, const char *version,
                         ctk_requirements *needs)
{
    ctk_host_build build;
    if (!ctk_host_build_find(arena, rules->table, package, &build))
        return false;
    ctk_requirements more = *needs;
    CTK_EACH (name, build.host) {
        const char *best = best_version(arena, resolver, &build, *name, version);
        if (!best)
            return false;
        CTK_PUSH(arena, more, {.text = ctk_format(arena, "%s (= %s)", *name, best), .why = WHY});
    }
    *needs = more;
    return true;
}
