/* The search order of glibc's loader, as ld.so(8) gives it. */
#include "check_steps.h"

#include <fnmatch.h>

static ctk_loaded *load(ctk_link_map *map, const char *path, const char *real,
                        const ctk_loaded *parent)
{
    ctk_arena *arena = map->audit->arena;
    ctk_loaded *object = ctk_map_get(&map->known, real);
    if (object)
        return object;
    ctk_inspected *file = ctk_audit_inspect(map->audit, real);
    object = CTK_NEW(arena, ctk_loaded);
    *object = (ctk_loaded){path, file->path, &file->binary, parent, .file = file};
    object->of_host = parent && map->host && ctk_map_get(&map->host->loaded, real);
    CTK_PUSH(arena, map->objects, object);
    ctk_map_put(arena, &map->known, object->real, object);
    if (file->binary.soname && !ctk_map_get(&map->known, file->binary.soname))
        ctk_map_put(arena, &map->known, file->binary.soname, object);
    return object;
}

static void accept(ctk_link_map *map, ctk_need *need, ctk_loaded *provider)
{
    ctk_map_put(map->audit->arena, &map->known, need->name, provider);
    need->provider = provider;
    need->outcome = CTK_NEED_FOUND;
}

/* Returns whether the search ends at this path. */
static bool try_path(ctk_link_map *map, ctk_need *need, const char *path)
{
    ctk_audit *audit = map->audit;
    const char *real = ctk_prefix_follow(audit, map->prefix, path);
    if (!real)
        return false;
    const ctk_binary *binary = ctk_audit_binary(audit, real);
    const bool foreign = binary->machine && !ctk_equal(binary->machine, audit->target->arch);
    if (foreign || binary->type != CTK_BINARY_LIBRARY) {
        /* The loader skips an ELF file for another architecture, and gives up at anything else. */
        if (!need->rejected || !foreign)
            need->rejected = path;
        return !foreign;
    }
    const char *on_board = ctk_audit_board_path(audit, real);
    if (on_board && !(audit->in_image && ctk_audit_is_stub(audit, real)) &&
        (ctk_audit_is_driver(audit, need->name) ||
         ctk_audit_matches(audit, "driver_directories", on_board))) {
        need->outcome = CTK_NEED_DRIVER;
        need->driver_copy = ctk_audit_inspect(audit, real)->path;
    } else if (!ctk_audit_is_stub(audit, real)) {
        accept(map, need, load(map, path, real, need->user));
    } else if (!map->prefix->gathering) {
        need->outcome = CTK_NEED_STUB;
        need->rejected = path;
    }
    return need->outcome != CTK_NEED_MISSING;
}

static bool try_directory(ctk_link_map *map, ctk_need *need, const char *directory)
{
    return directory &&
           try_path(map, need, ctk_path_join(map->audit->arena, directory, need->name));
}

static bool try_directories(ctk_link_map *map, ctk_need *need, ctk_strings directories)
{
    CTK_EACH (directory, directories)
        if (try_directory(map, need, *directory))
            return true;
    return false;
}

static bool try_run_path(ctk_link_map *map, ctk_need *need, const ctk_loaded *owner)
{
    CTK_EACH (entry, owner->run_paths)
        if (try_directory(map, need, entry->directory))
            return true;
    return false;
}

/* The RPATHs of many programs together are too long to search for each need of each plugin. */
static ctk_strings holders_in_rpath(ctk_audit *audit, ctk_host *host, const char *library)
{
    ctk_strings *holders = ctk_map_get(&host->holders, library);
    if (holders)
        return *holders;
    holders = CTK_NEW(audit->lasting, ctk_strings);
    ctk_map_put(audit->lasting, &host->holders, library, holders);
    const ctk_prefix *prefix = host->prefix;
    const bool is_shipped = ctk_prefix_files(prefix, library).count;
    CTK_EACH (directory, host->rpath)
        if ((is_shipped || prefix->guessed || !ctk_path_is_inside(*directory, prefix->root)) &&
            ctk_prefix_follow(audit, prefix, ctk_path_join(audit->arena, *directory, library)))
            CTK_PUSH(audit->lasting, *holders, *directory);
    return *holders;
}

static bool try_rpaths(ctk_link_map *map, ctk_need *need)
{
    for (const ctk_loaded *each = need->user; each; each = each->parent)
        if (each->binary->run_path_inherited && try_run_path(map, need, each))
            return true;
    return map->host &&
           try_directories(map, need, holders_in_rpath(map->audit, map->host, need->name));
}

/* An image may set LD_LIBRARY_PATH. A workspace puts its own lib on it, or each package's. */
static bool try_library_path(ctk_link_map *map, ctk_need *need)
{
    const ctk_prefix *prefix = map->prefix;
    const ctk_strings paths =
        prefix->is_workspace ? ctk_prefix_files(prefix, need->name) : (ctk_strings){0};
    CTK_EACH (path, paths) {
        const char *inner = *path + strlen(prefix->root);
        if ((fnmatch("/lib/*", inner, FNM_PATHNAME) == 0 ||
             fnmatch("/*/lib/*", inner, FNM_PATHNAME) == 0) &&
            try_path(map, need, *path))
            return true;
    }
    return try_directories(map, need, prefix->library_path);
}

/* Python packages load the libraries of those that they require before their own modules. An
 * extension of PyTorch is imported after it, even if it does not say so. */
static bool try_python_packages(ctk_link_map *map, ctk_need *need)
{
    ctk_arena *arena = map->audit->arena;
    if (map->first->binary->type == CTK_BINARY_PROGRAM || map->prefix->gathering)
        return false;
    const char *home =
        ctk_json_string(ctk_audit_rule(map->audit, "imported_first", need->name), "directory");
    for (const char *above = map->first->path; home && strlen(above) > 1;) {
        above = ctk_path_parent(arena, above);
        if (try_directory(map, need, ctk_path_join(arena, above, home)))
            return true;
    }
    const ctk_strings paths = ctk_prefix_files(map->prefix, need->name);
    CTK_EACH (path, paths) {
        bool loaded = home && ctk_ends_with(*path, ctk_format(arena, "/%s/%s", home, need->name));
        CTK_EACH (object, map->objects)
            loaded =
                loaded || ctk_distribution_requires(arena, map->prefix, (*object)->real, *path);
        if (loaded && try_path(map, need, *path))
            return true;
    }
    return false;
}

static bool try_default_directories(ctk_link_map *map, ctk_need *need)
{
    ctk_audit *audit = map->audit;
    if (need->user->binary->no_default_directories && !map->prefix->gathering)
        return false;
    return try_directories(map, need, map->prefix->first) ||
           (!audit->lacks_cuda && try_directory(map, need, audit->cuda_directory)) ||
           try_directories(map, need, audit->system_directories);
}

static bool search(ctk_link_map *map, ctk_need *need)
{
    const ctk_binary *user = need->user->binary;
    const bool has_runpath = user->run_path && !user->run_path_inherited;
    return (!has_runpath && try_rpaths(map, need)) || try_library_path(map, need) ||
           (has_runpath && try_run_path(map, need, need->user)) || try_python_packages(map, need) ||
           try_default_directories(map, need);
}

/* A name with a slash is opened as it is, with no search. */
static void resolve_path(ctk_link_map *map, ctk_need *need)
{
    ctk_arena *arena = map->audit->arena;
    const ctk_prefix *prefix = map->prefix;
    ctk_binary as_run_path = *need->user->binary;
    as_run_path.run_path = ctk_path_parent(arena, need->name);
    const ctk_run_paths entries =
        ctk_run_paths_of(map->audit, prefix, need->user->path, &as_run_path);
    const ctk_run_path entry = entries.count == 1 ? entries.items[0] : (ctk_run_path){0};
    if (entry.directory && (prefix->gathering || entry.kind != CTK_RUN_PATH_BUILD_TREE))
        try_path(map, need, ctk_path_join(arena, entry.directory, ctk_path_name(need->name)));
    if (entry.kind != CTK_RUN_PATH_RELATIVE || prefix->gathering)
        return;
    /* It may be started in its own directory, or in one above that. */
    for (const char *start = map->first->path; strlen(start) > strlen(prefix->root);) {
        start = ctk_path_parent(arena, start);
        if (try_path(map, need, ctk_audit_locate(arena, ctk_path_join(arena, start, need->name))))
            return;
    }
}

static ctk_need resolve(ctk_link_map *map, const ctk_loaded *user, const char *name)
{
    ctk_need need = {.user = user, .name = name, .outcome = CTK_NEED_MISSING};
    const ctk_inspected *of_host = map->host ? ctk_map_get(&map->host->loaded, name) : NULL;
    if (strchr(name, '/'))
        resolve_path(map, &need);
    else if (ctk_map_get(&map->known, name))
        accept(map, &need, ctk_map_get(&map->known, name));
    else if (of_host)
        accept(map, &need, load(map, of_host->path, of_host->path, user));
    else if (!search(map, &need) && ctk_audit_is_driver(map->audit, name))
        need.outcome = CTK_NEED_DRIVER;
    return need;
}

/* A filter's symbols come from the library that it names, which therefore goes before it. */
static void move_before(ctk_link_map *map, const ctk_loaded *library, const ctk_loaded *filter)
{
    ctk_loaded **items = map->objects.items;
    size_t to = 0;
    while (items[to] != filter)
        to++;
    for (size_t from = to + 1; from < map->objects.count; from++) {
        ctk_loaded *moved = items[from];
        if (moved == library) {
            memmove(&items[to + 1], &items[to], (from - to) * sizeof(ctk_loaded *));
            items[to] = moved;
        }
    }
}

static void load_needs(ctk_link_map *map, ctk_loaded *user)
{
    ctk_arena *arena = map->audit->arena;
    user->searched = true;
    user->run_paths = ctk_run_paths_of(map->audit, map->prefix, user->path, user->binary);
    CTK_EACH (name, user->binary->needed)
        CTK_PUSH(arena, map->needs, resolve(map, user, *name));
    CTK_EACH (filtee, user->binary->filtees) {
        const ctk_need need = resolve(map, user, filtee->name);
        if (need.outcome != CTK_NEED_MISSING || !filtee->optional)
            CTK_PUSH(arena, map->needs, need);
        if (need.outcome == CTK_NEED_FOUND)
            move_before(map, need.provider, user);
    }
}

static void load_rest(ctk_link_map *map)
{
    for (size_t i = 0; i < map->objects.count; i++)
        while (!map->objects.items[i]->searched && !map->objects.items[i]->of_host)
            load_needs(map, map->objects.items[i]);
}

ctk_link_map ctk_load_under(ctk_audit *audit, ctk_prefix *prefix, const char *path, ctk_host *host)
{
    ctk_link_map map = {audit, prefix, .host = host};
    map.first = load(&map, path, ctk_audit_real(audit, path), NULL);
    load_rest(&map);
    if (map.first->binary->type == CTK_BINARY_PROGRAM)
        return map;
    /* Whatever opens a library has loaded these, so they are there though no need names them. */
    map.module_kind = ctk_audit_module_kind(audit, map.first->real);
    ctk_strings present = ctk_json_strings(audit->arena, audit->facts.data, "always_loaded");
    ctk_strings_append(audit->arena, &present,
                       ctk_json_strings(audit->arena, map.module_kind, "libraries"));
    CTK_EACH (name, present)
        resolve(&map, map.first, *name);
    load_rest(&map);
    return map;
}

ctk_needs ctk_load(ctk_audit *audit, ctk_prefix *prefix, const char *path, bool deep)
{
    ctk_link_map map = {audit, .prefix = prefix};
    map.first = load(&map, path, ctk_audit_real(audit, path), NULL);
    load_needs(&map, map.first);
    if (deep)
        load_rest(&map);
    return map.needs;
}
