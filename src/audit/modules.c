/* What dlopen allows, and what is known of the modules of Python and the like. */
#include "check_steps.h"

#include "ctk/catalog/data.h"

const cJSON *ctk_audit_module_kind(ctk_audit *audit, const char *real)
{
    const char *file = ctk_path_name(real),
               *stem = ctk_copy_n(audit->arena, file, strcspn(file, "."));
    CTK_DATA_EACH (kind, audit->facts.data, "module_kinds") {
        const char *name = ctk_after(stem, ctk_json_string_or(kind, "file_prefix", ""));
        const char *entry = ctk_json_string(kind, "entry_point");
        if (name &&
            ctk_audit_defines(audit, real, ctk_replace(audit->arena, entry, "{name}", name)))
            return kind;
    }
    return NULL;
}

/* Adds what the process's files need to SUM, and returns whether that made it too large. */
static bool exhausts_tls(const ctk_link_map *map, ctk_static_tls *sum, uint64_t spare)
{
    ctk_audit *audit = map->audit;
    const uint64_t before = sum->size;
    CTK_EACH (each, map->objects) {
        const ctk_loaded *object = *each;
        const char *name = ctk_path_name(object->path);
        if (!object->of_host && ctk_audit_symbols(audit, object->file)->uses_static_tls &&
            !ctk_audit_matches(audit, "preloaded_libraries", name) &&
            !ctk_audit_matches(audit, "base_libraries", name) &&
            ctk_map_add(audit->lasting, &sum->counted, object->real))
            sum->size += object->binary->tls_size;
    }
    if (sum->size > before)
        CTK_PUSH(audit->lasting, sum->modules, ctk_path_name(map->first->real));
    return sum->size > before && sum->size > spare;
}

/* Only the modules that one import loads are certain to share a process. */
static void check_tls(const ctk_link_map *map)
{
    ctk_audit *audit = map->audit;
    ctk_prefix *prefix = map->prefix;
    uint64_t spare = 0;
    ctk_json_u64(audit->facts.data, "spare_static_tls", &spare);
    ctk_distribution *owner = ctk_map_get(&prefix->owners, map->first->real);
    ctk_static_tls alone = {0}, *sum = &alone;
    if (!exhausts_tls(map, sum, spare)) {
        if (!map->module_kind || audit->trial)
            return;
        if (!(owner && ctk_is_imported(audit->arena, prefix, map->first->real) &&
              exhausts_tls(map, sum = &owner->tls, spare)) &&
            !exhausts_tls(map, sum = &prefix->tls, spare))
            return;
    }
    const ctk_strings others = {sum->modules.items, sum->modules.count - 1, 0};
    ctk_audit_suspect(audit, map->module_kind && sum != &prefix->tls, CTK_FINDING_CANNOT_DLOPEN,
                      map->first->path,
                      "build it and its libraries with -fPIC and without "
                      "-ftls-model=initial-exec, or load it with LD_PRELOAD",
                      "needs %ju bytes of static TLS%s%s, and dlopen has at most %ju to give",
                      (uintmax_t)sum->size, others.count ? " together with " : "",
                      ctk_first_few(audit->arena, others, 3), (uintmax_t)spare);
}

/* Any other library may be meant for linking or preloading, where these limits do not hold. */
void ctk_check_opening(const ctk_link_map *map)
{
    ctk_audit *audit = map->audit;
    if (!map->module_kind && !(map->host && map->host->opens_libraries))
        return;
    CTK_EACH (object, map->objects)
        if (!(*object)->of_host && (*object)->binary->refuses_dlopen)
            ctk_audit_suspect(audit, map->module_kind, CTK_FINDING_CANNOT_DLOPEN, map->first->path,
                              "link that file without -z nodlopen",
                              "cannot be opened with dlopen, which %s forbids",
                              ctk_audit_name(audit, (*object)->path));
    check_tls(map);
}
