/* What dlopen allows, and what is known of the modules of Python and the like. */
#include "check_steps.h"

#include "ctk/catalog/data.h"

const cJSON *ctk_audit_module_kind(ctk_audit *audit, ctk_inspected *file)
{
    ctk_arena *arena = audit->arena;
    CTK_DATA_EACH (kind, audit->facts.data, "module_kinds") {
        const char *name =
            ctk_after(ctk_path_name(file->path), ctk_json_string_or(kind, "file_prefix", ""));
        if (!name)
            continue;
        const ctk_reference entry = {
            .name = ctk_replace(arena, ctk_json_string(kind, "entry_point"), "{name}",
                                ctk_copy_n(arena, name, strcspn(name, "."))),
            .needs_code = true};
        if (ctk_symbols_find(ctk_audit_symbols(audit, file), &entry))
            return kind;
    }
    return NULL;
}

ctk_needs ctk_audit_excuse_imported(ctk_audit *audit, const ctk_prefix *prefix,
                                    const ctk_link_map *map)
{
    /* An installed package's requirements are installed beside it, or else they are missing. */
    const ctk_distribution *owner = ctk_map_get(&prefix->owners, map->first->real);
    const bool is_python = owner || ctk_audit_module_kind(audit, map->first->file);
    ctk_needs rest = {0};
    CTK_EACH (need, map->needs) {
        const cJSON *rule = ctk_audit_rule(audit, "imported_first", need->name);
        const char *package = ctk_json_string(rule, "package");
        const bool is_owed =
            rule && owner &&
            (ctk_equal(owner->name, package) ||
             (!prefix->is_wheel && ctk_strings_have(owner->requirements, package)));
        if (need->outcome == CTK_NEED_MISSING && !need->rejected &&
            ((is_python && rule && !is_owed) || ctk_wheel_requires(audit, prefix, need)))
            ctk_audit_find(audit, CTK_FINDING_NOT_CHECKED, need->user->path,
                           "check a virtual environment that has both packages",
                           "needs %s from another package, so its symbols were not checked",
                           need->name);
        else
            CTK_PUSH(audit->arena, rest, *need);
    }
    return rest;
}

/* Adds what the process's files need to SUM, and returns whether that made it too large. */
static bool exhausts_tls(ctk_audit *audit, const ctk_link_map *map, ctk_static_tls *sum,
                         uint64_t spare)
{
    ctk_strings at_start = ctk_json_strings(audit->arena, audit->facts.data, "preloaded_libraries");
    ctk_strings_append(audit->arena, &at_start,
                       ctk_json_strings(audit->arena, audit->facts.data, "base_libraries"));
    const uint64_t before = sum->size;
    CTK_EACH (each, map->objects) {
        const ctk_loaded *object = *each;
        if (object->of_host || !ctk_audit_symbols(audit, object->file)->uses_static_tls ||
            ctk_strings_match(at_start, ctk_path_name(object->path)) ||
            ctk_map_get(&sum->counted, object->real))
            continue;
        ctk_map_put(audit->lasting, &sum->counted, object->real, object->file);
        sum->size += object->binary->tls_size;
    }
    if (sum->size > before)
        CTK_PUSH(audit->lasting, sum->modules, ctk_path_name(map->first->real));
    return sum->size > before && sum->size > spare;
}

/* Only the modules that one import loads are certain to share a process. */
static void check_tls(ctk_audit *audit, ctk_prefix *prefix, const ctk_link_map *map, bool is_module)
{
    uint64_t spare = 0;
    ctk_json_u64(audit->facts.data, "spare_static_tls", &spare);
    ctk_distribution *owner = ctk_map_get(&prefix->owners, map->first->real);
    ctk_static_tls alone = {0}, *sum = &alone;
    if (!exhausts_tls(audit, map, sum, spare)) {
        if (!is_module || audit->trial)
            return;
        if (!(owner && ctk_is_imported(audit->arena, prefix, map->first->real) &&
              exhausts_tls(audit, map, sum = &owner->tls, spare)) &&
            !exhausts_tls(audit, map, sum = &prefix->tls, spare))
            return;
    }
    const ctk_strings others = {sum->modules.items, sum->modules.count - 1, 0};
    ctk_audit_suspect(audit, is_module && sum != &prefix->tls, CTK_FINDING_CANNOT_DLOPEN,
                      map->first->path,
                      "build it and its libraries with -fPIC and without "
                      "-ftls-model=initial-exec, or load it with LD_PRELOAD",
                      "needs %ju bytes of static TLS%s%s, and dlopen has at most %ju to give",
                      (uintmax_t)sum->size, others.count ? " together with " : "",
                      ctk_first_few(audit->arena, others, 3), (uintmax_t)spare);
}

/* Any other library may be meant for linking or preloading, where these limits do not hold. */
void ctk_audit_opening(ctk_audit *audit, ctk_prefix *prefix, const ctk_link_map *map)
{
    const bool is_module = ctk_audit_module_kind(audit, map->first->file);
    if (map->first->binary->type != CTK_BINARY_LIBRARY ||
        !(is_module || (map->host && map->host->opens_libraries)))
        return;
    CTK_EACH (object, map->objects)
        if (!(*object)->of_host && (*object)->binary->refuses_dlopen)
            ctk_audit_suspect(audit, is_module, CTK_FINDING_CANNOT_DLOPEN, map->first->path,
                              "link that file without -z nodlopen",
                              "cannot be opened with dlopen, which %s forbids",
                              ctk_audit_name(audit, (*object)->path));
    check_tls(audit, prefix, map, is_module);
}
