/* A library that no program needs is opened by name. It then finds what its host has loaded, and
 * inherits the host's RPATH. Files do not show which program that is, so the likely ones are tried.
 */
#include "check_steps.h"

#include "ctk/base/interrupt.h"

/* One directory of a prefix. Each host is made when it is first needed. */
typedef struct {
    ctk_strings below;     /* the programs in and below it; in a prefix with none, the libraries */
    ctk_strings libraries; /* those in it */
    ctk_host *host;
    ctk_host *library_host;
} place;

static void inherit_rpath(ctk_audit *audit, ctk_host *host, const char *path)
{
    const ctk_binary *binary = ctk_audit_binary(audit, path);
    ctk_run_paths entries = ctk_run_paths_of(audit, host->prefix, path, binary);
    CTK_EACH (entry, entries) {
        if (!binary->run_path_inherited || !entry->directory)
            continue;
        const char *directory = ctk_copy(audit->lasting, entry->directory);
        if (ctk_map_add(audit->lasting, &host->in_rpath, directory))
            CTK_PUSH(audit->lasting, host->rpath, directory);
    }
}

static void add_name(ctk_audit *audit, ctk_host *host, const char *name, ctk_inspected *file)
{
    if (name && !ctk_map_get(&host->loaded, name))
        ctk_map_put(audit->lasting, &host->loaded, name, file);
}

static void add_file(ctk_audit *audit, ctk_host *host, ctk_inspected *file)
{
    if (!ctk_map_get(&host->loaded, file->path))
        CTK_PUSH(audit->lasting, host->files, file);
    add_name(audit, host, file->path, file);
    add_name(audit, host, file->binary.soname, file);
}

static void add_driver(ctk_audit *audit, ctk_host *host, const ctk_need *need)
{
    CTK_EACH (known, host->drivers)
        if (ctk_equal(known->name, need->name))
            return;
    CTK_PUSH(audit->lasting, host->drivers, {.name = need->name, .driver_copy = need->driver_copy});
}

static bool can_open_libraries(const ctk_link_map *map)
{
    CTK_EACH (each, map->objects)
        if (ctk_audit_imports(map->audit, (*each)->real, "dlopen") ||
            ctk_audit_imports(map->audit, (*each)->real, "dlmopen"))
            return true;
    /* So may a library that is not here to be read. */
    CTK_EACH (need, map->needs)
        if (need->outcome != CTK_NEED_FOUND)
            return true;
    return false;
}

static void add_process(ctk_audit *audit, ctk_host *host, const char *path)
{
    const ctk_link_map map = ctk_load_under(audit, host->prefix, path, NULL);
    /* A guessed prefix holds the programs that the user named as hosts. Another that cannot open a
     * library still exports its own symbols to one that is preloaded. */
    if (!host->prefix->guessed && !can_open_libraries(&map)) {
        add_file(audit, host, map.first->file);
        return;
    }
    CTK_EACH (each, map.objects)
        add_file(audit, host, (*each)->file);
    CTK_EACH (need, map.needs)
        if (need->outcome == CTK_NEED_FOUND)
            add_name(audit, host, need->name, need->provider->file);
        else if (need->outcome == CTK_NEED_DRIVER)
            add_driver(audit, host, need);
    host->opens_libraries |= ctk_audit_imports(audit, path, "dlopen");
}

ctk_host *ctk_host_of(ctk_audit *audit, ctk_prefix *prefix, ctk_strings paths, bool of_openers)
{
    ctk_host *host = CTK_NEW(audit->lasting, ctk_host);
    host->prefix = prefix;
    CTK_EACH (path, paths) {
        CTK_AUDIT_STEP(audit);
        if (ctk_interrupted() || (of_openers && !ctk_audit_imports(audit, *path, "dlopen")))
            continue;
        inherit_rpath(audit, host, *path);
        if (of_openers || ctk_audit_binary(audit, *path)->type == CTK_BINARY_PROGRAM)
            add_process(audit, host, *path);
    }
    return host;
}

/* A program may load it at its start, or open a copy that the prefix holds. */
static bool has_interpreter(ctk_audit *audit, const ctk_host *host, const char *symbol)
{
    CTK_EACH (file, host->files)
        if (ctk_audit_defines(audit, (*file)->path, symbol))
            return true;
    CTK_EACH (path, host->prefix->shipped)
        if (host->opens_libraries && ctk_audit_defines(audit, *path, symbol))
            return true;
    return false;
}

static ctk_host *programs_alone(ctk_audit *audit, const ctk_host *host)
{
    ctk_host *alone = ctk_host_of(audit, host->prefix, (ctk_strings){0}, false);
    CTK_EACH (file, host->files)
        if ((*file)->binary.type == CTK_BINARY_PROGRAM)
            add_file(audit, alone, *file);
    return alone;
}

/* A Python module gets neither libraries nor an RPATH from programs that have no Python, unless the
 * user named them. Using a program's own symbols shows that it is made for that program. */
static ctk_host *narrow_host(ctk_audit *audit, ctk_host *host, const char *path)
{
    const cJSON *kind = ctk_audit_module_kind(audit, ctk_absolute_path(audit->arena, path));
    const char *symbol = ctk_json_string(kind, "host_defines");
    if (!symbol || host == audit->named_host)
        return host;
    if (!ctk_map_get(&host->for_interpreter, symbol))
        ctk_map_put(audit->lasting, &host->for_interpreter, symbol,
                    has_interpreter(audit, host, symbol) ? host : programs_alone(audit, host));
    return ctk_map_get(&host->for_interpreter, symbol);
}

ctk_link_map ctk_check_process(ctk_audit *audit, ctk_prefix *prefix, const char *path,
                               ctk_host *host)
{
    ctk_link_map map =
        ctk_load_under(audit, prefix, path, host ? narrow_host(audit, host, path) : NULL);
    ctk_check_needs(&map);
    ctk_check_bindings(&map);
    ctk_check_opening(&map);
    return map;
}

bool ctk_loads_under(ctk_audit *audit, ctk_prefix *prefix, const char *path, ctk_host *host)
{
    CTK_AUDIT_STEP(audit);
    size_t errors = 0;
    audit->trial = &errors;
    ctk_check_process(audit, prefix, path, host);
    audit->trial = NULL;
    return !errors;
}

static place *place_at(ctk_arena *arena, ctk_map *hosts, const char *directory)
{
    if (!ctk_map_get(hosts, directory))
        ctk_map_put(arena, hosts, ctk_copy(arena, directory), CTK_NEW(arena, place));
    return ctk_map_get(hosts, directory);
}

ctk_map ctk_hosts_of(ctk_audit *audit, const ctk_prefix *prefix, ctk_strings programs)
{
    ctk_arena *arena = audit->arena;
    ctk_map hosts = {0};
    const ctk_strings owners = programs.count ? programs : prefix->shipped;
    CTK_EACH (path, owners)
        for (const char *above = *path; strlen(above) > strlen(prefix->root);) {
            above = ctk_path_parent(arena, above);
            place *here = place_at(arena, &hosts, above);
            CTK_PUSH(arena, here->below, *path);
        }
    CTK_EACH (path, prefix->shipped) {
        place *here = place_at(arena, &hosts, ctk_path_parent(arena, *path));
        CTK_PUSH(arena, here->libraries, *path);
    }
    return hosts;
}

static ctk_host *host_in(ctk_audit *audit, ctk_prefix *prefix, place *here)
{
    if (here && here->below.count && !here->host)
        here->host = ctk_host_of(audit, prefix, here->below, false);
    return here ? here->host : NULL;
}

/* A library may open plugins too. They lie in a directory below it, whereas a library beside it
 * that uses its symbols has only left out an -l. */
static ctk_host *library_host(ctk_audit *audit, ctk_prefix *prefix, const ctk_map *hosts,
                              const char *path)
{
    const char *directory = ctk_path_parent(audit->arena, path);
    while (strlen(directory) > strlen(prefix->root)) {
        directory = ctk_path_parent(audit->arena, directory);
        place *here = ctk_map_get(hosts, directory);
        if (here && !here->library_host)
            here->library_host = ctk_host_of(audit, prefix, here->libraries, true);
        if (here && here->library_host->opens_libraries &&
            ctk_loads_under(audit, prefix, path, here->library_host))
            return here->library_host;
    }
    return NULL;
}

bool ctk_host_claims(ctk_audit *audit, const ctk_host *host, const char *path)
{
    return host && host->opens_libraries &&
           !ctk_audit_module_kind(audit, ctk_absolute_path(audit->arena, path));
}

ctk_host *ctk_hosts_choose(ctk_audit *audit, ctk_prefix *prefix, const ctk_map *hosts,
                           const char *path)
{
    ctk_host *nearest = NULL;
    for (const char *directory = path; !nearest && strlen(directory) > strlen(prefix->root);) {
        directory = ctk_path_parent(audit->arena, directory);
        nearest = host_in(audit, prefix, ctk_map_get(hosts, directory));
    }
    if (nearest && ctk_loads_under(audit, prefix, path, nearest))
        return nearest;
    ctk_host *others[] = {host_in(audit, prefix, ctk_map_get(hosts, prefix->root)),
                          audit->named_host};
    for (size_t i = 0; i < CTK_COUNT(others); i++)
        if (others[i] && others[i] != nearest && ctk_loads_under(audit, prefix, path, others[i]))
            return others[i];
    if (!ctk_host_claims(audit, nearest, path) && ctk_loads_under(audit, prefix, path, NULL))
        return NULL;
    ctk_host *library = library_host(audit, prefix, hosts, path);
    return library ? library : nearest;
}
