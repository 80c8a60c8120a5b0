#include "ctk/plan/layout.h"

#include "ctk/base/names.h"
#include "ctk/base/path.h"
#include "ctk/base/version.h"

#include <fnmatch.h>

static const cJSON *layouts(ctk_arena *arena)
{
    return ctk_json_get(ctk_data(arena, "layouts"), "layouts");
}

bool ctk_layout_is_combined(ctk_arena *arena, const char *name)
{
    return ctk_json_flag(ctk_json_get(layouts(arena), name), "combined");
}

static const char *expand(ctk_arena *arena, const char *text, const ctk_target *target,
                          const ctk_archive *archive)
{
    if (!text || !strchr(text, '{'))
        return text;
    const char *const pairs[][2] = {
        {"{target}", target->target_dir},
        {"{triplet}", target->triplet},
        {"{host_triplet}", target->host_triplet},
        {"{major}", ctk_format(arena, "%u", ctk_version_part(target->cuda, 0))},
        {"{name}", archive->name},
    };
    for (size_t i = 0; i < CTK_COUNT(pairs); i++)
        text = ctk_replace(arena, text, pairs[i][0], pairs[i][1]);
    return text;
}

static void add_rule(ctk_arena *arena, const char *const parts[3], const char *prefix,
                     ctk_layout *layout)
{
    const char *directory = ctk_replace(arena, parts[0], "{prefix}", prefix);
    /* A rule that changes nothing would still change the key of the cache's entries. */
    if (!*prefix || !ctk_layout_place(arena, layout, directory))
        CTK_PUSH(arena, layout->rules,
                 {directory, ctk_format(arena, "%s*", directory), parts[1],
                  parts[2] ? ctk_replace(arena, parts[2], "{prefix}", prefix) : NULL});
}

static void add_rules(ctk_arena *arena, const char *name, const ctk_target *target,
                      const ctk_archive *archive, ctk_layout *layout)
{
    CTK_DATA_EACH (rule, ctk_json_get(layouts(arena), name), "rules") {
        if (cJSON_IsString(rule)) {
            add_rules(arena, rule->valuestring, target, archive, layout);
            continue;
        }
        const char *parts[3];
        for (int i = 0; i < 3; i++)
            parts[i] =
                expand(arena, cJSON_GetStringValue(cJSON_GetArrayItem(rule, i)), target, archive);
        if (strstr(parts[0], "{prefix}"))
            CTK_EACH (prefix, target->prefixes)
                add_rule(arena, parts, *prefix + 1, layout);
        else
            add_rule(arena, parts, "", layout);
    }
}

/* What follows the rule's directory in PATH, or NULL if PATH is not below it. */
static const char *below(const ctk_layout_rule *rule, const char *path)
{
    size_t literal = strcspn(rule->directory, "*[");
    if (strncmp(path, rule->directory, literal) != 0)
        return NULL;
    if (!rule->directory[literal])
        return path + literal;
    if (fnmatch(rule->contents, path, FNM_PATHNAME | FNM_LEADING_DIR) != 0)
        return NULL;
    for (const char *slash = rule->directory; (slash = strchr(slash, '/')); slash++)
        path = strchr(path, '/') + 1;
    return path;
}

static const ctk_layout_rule *rule_for(const ctk_layout *layout, const char *path,
                                       const char **rest)
{
    const char *name = ctk_path_name(path);
    if (ctk_strings_match(layout->dropped_names, name) &&
        !ctk_strings_have(layout->kept_names, name))
        return NULL;
    CTK_EACH (rule, layout->rules)
        if ((*rest = below(rule, path)) && ctk_glob(rule->pattern, *rest))
            return rule->destination ? rule : NULL;
    return NULL;
}

static bool may_hold_wanted(const ctk_layout *layout, const char *directory)
{
    CTK_EACH (rule, layout->rules) {
        bool inside = below(rule, directory) != NULL;
        if (!rule->destination && inside && ctk_equal(rule->pattern, "*"))
            return false;
        size_t literal = strcspn(rule->directory, "*[");
        if (rule->destination &&
            (inside || strncmp(rule->directory, directory, strnlen(directory, literal)) == 0))
            return true;
    }
    return false;
}

static bool wants(const char *path, const void *layout)
{
    const char *rest;
    return ctk_ends_with(path, "/") ? may_hold_wanted(layout, path)
                                    : rule_for(layout, path, &rest) != NULL;
}

/* From what decides which members are kept, and not from where they go. */
static const char *filter_key(ctk_arena *arena, const ctk_layout *layout)
{
    ctk_buffer text = {.arena = arena};
    CTK_EACH (rule, layout->rules)
        ctk_buffer_format(&text, "%s\n%s\n%d\n", rule->directory, rule->pattern,
                          !rule->destination);
    ctk_buffer_format(&text, "%s\n%s", ctk_join(arena, layout->dropped_names, " "),
                      ctk_join(arena, layout->kept_names, " "));
    ctk_digest digest = ctk_hash_bytes(ctk_buffer_bytes(&text));
    return ctk_copy_n(arena, digest.hex, 16);
}

bool ctk_archive_layout(ctk_arena *arena, const ctk_target *target, const ctk_archive *archive,
                        const ctk_layout **layout, ctk_error *err)
{
    const char *name = archive->layout;
    const cJSON *entry = ctk_json_get(layouts(arena), name);
    if (!entry)
        return ctk_fail_unknown(err, "layout", name, ctk_json_keys(arena, layouts(arena)));
    ctk_layout *made = CTK_NEW(arena, ctk_layout);
    add_rules(arena, name, target, archive, made);
    if (!target->keep_static)
        made->dropped_names = ctk_json_strings(arena, entry, "static");
    made->kept_names = ctk_json_strings(arena, ctk_data(arena, "layouts"), "always_kept");
    made->rooted = ctk_json_flag(entry, "rooted");
    made->reports_dangling = ctk_json_flag(entry, "reports_dangling");
    made->combined = ctk_json_flag(entry, "combined");
    ctk_json_u64(entry, "priority", &made->priority);
    made->flat = ctk_json_flag(entry, "flat");
    bool whole_root = ctk_json_flag(entry, "whole_root");
    bool control = ctk_json_flag(entry, "control");
    const char *key =
        ctk_format(arena, "%s%s%s%s", filter_key(arena, made), whole_root ? " root" : "",
                   archive->omit_private ? " public" : "", control ? " control" : "");
    made->filter = (ctk_filter){wants, made, key, whole_root, archive->omit_private, control};
    *layout = made;
    return true;
}

const char *ctk_layout_place(ctk_arena *arena, const ctk_layout *layout, const char *path)
{
    const char *rest;
    const ctk_layout_rule *rule = rule_for(layout, path, &rest);
    if (!rule || !ctk_ends_with(rule->destination, "/"))
        return rule ? rule->destination : NULL;
    return ctk_path_normal(arena, ctk_path_join(arena, rule->destination, rest), NULL);
}

const char *ctk_layout_place_any(ctk_arena *arena, const ctk_layout *layout, const char *path)
{
    const char *place = ctk_layout_place(arena, layout, path);
    return place ? place : ctk_layout_place(arena, layout, ctk_format(arena, "%s/", path));
}
