#include "ctk/plan/host_builds.h"

#include "ctk/base/path.h"

#define WHY "a host build of the shell"

/* What {n} stands for where NAME matches PATTERN; NULL if it does not match. */
static const char *match_number(ctk_arena *arena, const char *pattern, const char *name)
{
    const size_t start = strcspn(pattern, "{");
    if (!pattern[start])
        return ctk_equal(pattern, name) ? "" : NULL;
    if (strncmp(pattern, name, start) != 0)
        return NULL;
    const char *number = ctk_copy_n(arena, name + start, strspn(name + start, "0123456789."));
    return *number && ctk_equal(ctk_replace(arena, pattern, "{n}", number), name) ? number : NULL;
}

bool ctk_host_build_find(ctk_arena *arena, const cJSON *table, const char *package,
                         ctk_host_build *build)
{
    CTK_DATA_EACH (entry, table, "builds")
        CTK_DATA_EACH (pattern, entry, "packages") {
            const char *number = match_number(arena, pattern->valuestring, package);
            if (!number)
                continue;
            *build = (ctk_host_build){.number = number, .entry = entry};
            CTK_DATA_EACH (host, entry, "host")
                CTK_PUSH(arena, build->host, ctk_replace(arena, host->valuestring, "{n}", number));
            if (!build->host.count)
                CTK_PUSH(arena, build->host, package);
            return true;
        }
    return false;
}

static const char *upstream_version(ctk_arena *arena, const char *version)
{
    const char *epoch_end = strchr(version, ':');
    const char *start = epoch_end ? epoch_end + 1 : version;
    const char *revision = strrchr(start, '-');
    return revision ? ctk_copy_n(arena, start, (size_t)(revision - start)) : start;
}

bool ctk_host_build_fits(ctk_arena *arena, const ctk_host_build *build, const char *arm_version,
                         const char *host_version)
{
    if (ctk_json_flag(build->entry, "same_revision"))
        return ctk_equal(arm_version, host_version);
    return ctk_equal(upstream_version(arena, arm_version), upstream_version(arena, host_version));
}

const char *ctk_host_build_rule(ctk_arena *arena, const ctk_host_build *build, const char *path)
{
    const char *normal = ctk_path_normal(arena, path, NULL);
    const char *merged =
        ctk_starts_with(normal, "usr/") ? normal : ctk_path_join(arena, "usr", normal);
    CTK_DATA_EACH (program, build->entry, "programs")
        if (ctk_glob(ctk_replace(arena, program->string, "{n}", build->number), merged))
            return program->valuestring;
    return NULL;
}

ctk_host_rules ctk_host_rules_load(ctk_arena *arena)
{
    const cJSON *table = ctk_data(arena, "host-builds");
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
