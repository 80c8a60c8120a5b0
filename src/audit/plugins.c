/* A library that no program needs is opened by name. It then finds what its host has loaded, and
 * inherits the host's RPATH. Files do not show which program that is, so the likely ones are tried.
 */
#include "ctk/audit/loader.h"
#include "ctk/base/interrupt.h"

static void add_to_list(ctk_arena *arena, ctk_map *lists, const char *key, const char *item)
{
    ctk_strings *list = ctk_map_get(lists, key);
    if (!list) {
        list = CTK_NEW(arena, ctk_strings);
        ctk_map_put(arena, lists, ctk_copy(arena, key), list);
    }
    CTK_PUSH(arena, *list, item);
}

void ctk_prefix_add_file(ctk_arena *arena, ctk_prefix *prefix, const char *path)
{
    ctk_map_put(arena, &prefix->libraries, ctk_path_name(path), ctk_copy(arena, path));
    if (strstr(ctk_path_name(path), ".so"))
        add_to_list(arena, &prefix->directories_with, ctk_path_name(path),
                    ctk_path_parent(arena, path));
}

static void inherit_rpath(ctk_audit *audit, ctk_host *host, const char *path,
                          const ctk_binary *binary)
{
    ctk_run_paths entries = ctk_run_paths_of(audit, host->prefix, path, binary);
    CTK_EACH (entry, entries) {
        if (!binary->run_path_inherited || !entry->directory ||
            ctk_map_get(&host->in_rpath, entry->directory))
            continue;
        char *directory = ctk_copy(audit->lasting, entry->directory);
        ctk_map_put(audit->lasting, &host->in_rpath, directory, directory);
        CTK_PUSH(audit->lasting, host->rpath, directory);
        if (!ctk_path_is_inside(directory, host->prefix->root))
            CTK_PUSH(audit->lasting, host->outer_rpath, directory);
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

static bool can_open_libraries(ctk_audit *audit, const ctk_link_map *map)
{
    CTK_EACH (each, map->objects) {
        const ctk_symbols *symbols = ctk_audit_symbols(audit, (*each)->file);
        if (ctk_symbols_import(symbols, "dlopen") || ctk_symbols_import(symbols, "dlmopen"))
            return true;
    }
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
    if (!host->prefix->guessed && !can_open_libraries(audit, &map)) {
        add_file(audit, host, map.first->file);
        return;
    }
    CTK_EACH (each, map.objects)
        add_file(audit, host, (*each)->file);
    CTK_EACH (need, map.needs) {
        if (need->outcome == CTK_NEED_FOUND)
            add_name(audit, host, need->name, need->provider->file);
        else if (need->outcome == CTK_NEED_DRIVER)
            add_driver(audit, host, need);
    }
    host->opens_libraries |=
        ctk_symbols_import(ctk_audit_symbols(audit, map.first->file), "dlopen");
}

ctk_host *ctk_host_of(ctk_audit *audit, ctk_prefix *prefix, ctk_strings paths)
{
    ctk_host *host = CTK_NEW(audit->lasting, ctk_host);
    host->prefix = prefix;
    for (size_t i = 0; i < paths.count && !ctk_interrupted(); i++) {
        CTK_AUDIT_STEP(audit);
        const char *path = paths.items[i];
        const ctk_binary *binary = ctk_audit_binary(audit, path);
        inherit_rpath(audit, host, path, binary);
        if (binary->type == CTK_BINARY_PROGRAM)
            add_process(audit, host, path);
    }
    return host;
}

/* A program may load it at its start, or open a copy that the prefix holds. */
static bool has_interpreter(ctk_audit *audit, const ctk_host *host, const char *symbol)
{
    const ctk_reference reference = {.name = symbol, .needs_code = true};
    CTK_EACH (file, host->files)
        if (ctk_symbols_find(ctk_audit_symbols(audit, *file), &reference))
            return true;
    ctk_prefix *prefix = host->prefix;
    bool *is_shipped = ctk_map_get(&prefix->defines, symbol);
    if (!is_shipped) {
        is_shipped = CTK_NEW(audit->lasting, bool);
        CTK_EACH (path, prefix->shipped)
            *is_shipped |= ctk_audit_defines(audit, *path, &reference);
        ctk_map_put(audit->lasting, &prefix->defines, symbol, is_shipped);
    }
    return *is_shipped && host->opens_libraries;
}

static ctk_host *programs_alone(ctk_audit *audit, const ctk_host *host)
{
    ctk_host *alone = ctk_host_of(audit, host->prefix, (ctk_strings){0});
    CTK_EACH (file, host->files)
        if ((*file)->binary.type == CTK_BINARY_PROGRAM)
            add_file(audit, alone, *file);
    return alone;
}

/* A Python module gets neither libraries nor an RPATH from programs that have no Python, unless the
 * user named them. Using a program's own symbols shows that it is made for that program. */
static ctk_host *narrow_host(ctk_audit *audit, ctk_host *host, const char *path)
{
    ctk_inspected *library = ctk_audit_inspect(audit, ctk_absolute_path(audit->arena, path));
    const char *symbol = ctk_json_string(ctk_audit_module_kind(audit, library), "host_defines");
    if (!symbol || host->is_named)
        return host;
    ctk_host *narrow = ctk_map_get(&host->for_interpreter, symbol);
    if (narrow)
        return narrow;
    narrow = has_interpreter(audit, host, symbol) ? host : programs_alone(audit, host);
    ctk_map_put(audit->lasting, &host->for_interpreter, symbol, narrow);
    return narrow;
}

ctk_link_map ctk_audit_process(ctk_audit *audit, ctk_prefix *prefix, const char *path,
                               ctk_host *host)
{
    ctk_link_map map =
        ctk_load_under(audit, prefix, path, host ? narrow_host(audit, host, path) : NULL);
    ctk_audit_needs(audit, prefix, ctk_audit_excuse_imported(audit, prefix, &map));
    ctk_audit_version_sources(audit, &map);
    ctk_audit_bindings(audit, prefix, &map);
    ctk_audit_opening(audit, prefix, &map);
    return map;
}

bool ctk_loads_under(ctk_audit *audit, ctk_prefix *prefix, const char *path, ctk_host *host)
{
    CTK_AUDIT_STEP(audit);
    size_t errors = 0;
    audit->trial = &errors;
    ctk_audit_process(audit, prefix, path, host);
    audit->trial = NULL;
    return !errors;
}

static void add_below(ctk_audit *audit, ctk_hosts *hosts, const char *path)
{
    CTK_SCOPED_ARENA(scratch);
    for (const char *directory = path; strlen(directory) > strlen(hosts->prefix->root);) {
        directory = ctk_path_parent(&scratch, directory);
        add_to_list(audit->lasting, &hosts->below, directory, path);
    }
}

ctk_hosts ctk_hosts_of(ctk_audit *audit, ctk_prefix *prefix, ctk_strings programs)
{
    ctk_hosts hosts = {.prefix = prefix};
    const ctk_strings owners = programs.count ? programs : prefix->shipped;
    CTK_EACH (path, owners)
        add_below(audit, &hosts, *path);
    CTK_EACH (path, prefix->shipped)
        add_to_list(audit->lasting, &hosts.libraries_in, ctk_path_parent(audit->arena, *path),
                    *path);
    return hosts;
}

static ctk_host *host_in(ctk_audit *audit, ctk_hosts *hosts, const char *directory)
{
    ctk_host *host = ctk_map_get(&hosts->merged, directory);
    const ctk_strings *paths = ctk_map_get(&hosts->below, directory);
    if (!host && paths) {
        host = ctk_host_of(audit, hosts->prefix, *paths);
        ctk_map_put(audit->lasting, &hosts->merged, ctk_copy(audit->lasting, directory), host);
    }
    return host;
}

static void add_opening_libraries(ctk_audit *audit, ctk_host *host, const ctk_strings *paths)
{
    for (size_t i = 0; paths && i < paths->count && !ctk_interrupted(); i++) {
        CTK_AUDIT_STEP(audit);
        ctk_inspected *file = ctk_audit_inspect(audit, paths->items[i]);
        if (ctk_symbols_import(ctk_audit_symbols(audit, file), "dlopen")) {
            inherit_rpath(audit, host, file->path, &file->binary);
            add_process(audit, host, file->path);
        }
    }
}

/* A library may open plugins too. They lie in a directory below it, whereas a library beside it
 * that uses its symbols has only left out an -l. */
static ctk_host *library_host(ctk_audit *audit, ctk_hosts *hosts, const char *path)
{
    ctk_prefix *prefix = hosts->prefix;
    const char *directory = ctk_path_parent(audit->arena, path);
    while (strlen(directory) > strlen(prefix->root)) {
        directory = ctk_path_parent(audit->arena, directory);
        ctk_host *host = ctk_map_get(&hosts->opening_libraries, directory);
        if (!host) {
            host = ctk_host_of(audit, prefix, (ctk_strings){0});
            add_opening_libraries(audit, host, ctk_map_get(&hosts->libraries_in, directory));
            ctk_map_put(audit->lasting, &hosts->opening_libraries,
                        ctk_copy(audit->lasting, directory), host);
        }
        if (host->opens_libraries && ctk_loads_under(audit, prefix, path, host))
            return host;
    }
    return NULL;
}

bool ctk_host_claims(ctk_audit *audit, const ctk_host *host, const char *path)
{
    return host && host->opens_libraries &&
           !ctk_audit_module_kind(audit,
                                  ctk_audit_inspect(audit, ctk_absolute_path(audit->arena, path)));
}

ctk_host *ctk_hosts_choose(ctk_audit *audit, ctk_hosts *hosts, const char *path)
{
    ctk_prefix *prefix = hosts->prefix;
    ctk_host *nearest = NULL;
    for (const char *directory = path; !nearest && strlen(directory) > strlen(prefix->root);) {
        directory = ctk_path_parent(audit->arena, directory);
        nearest = host_in(audit, hosts, directory);
    }
    if (nearest && ctk_loads_under(audit, prefix, path, nearest))
        return nearest;
    ctk_host *others[] = {host_in(audit, hosts, prefix->root), audit->named_host};
    for (size_t i = 0; i < CTK_COUNT(others); i++)
        if (others[i] && others[i] != nearest && ctk_loads_under(audit, prefix, path, others[i]))
            return others[i];
    if (!ctk_host_claims(audit, nearest, path) && ctk_loads_under(audit, prefix, path, NULL))
        return NULL;
    ctk_host *library = library_host(audit, hosts, path);
    return library ? library : nearest;
}
