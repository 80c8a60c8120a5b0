/* The search order of glibc's loader, as ld.so(8) gives it. */
#include "check_steps.h"

#include "ctk/base/version.h"

enum {
    MAX_PLAIN_RPATH = 32
};

typedef struct {
    ctk_audit *audit;
    ctk_prefix *prefix;
    ctk_link_map *map;
} loader;

static bool has_runpath(const ctk_loaded *object)
{
    return object->binary->run_path && !object->binary->run_path_inherited;
}

static ctk_loaded *new_loaded(const loader *self, const char *path, const char *real,
                              const ctk_loaded *parent)
{
    ctk_loaded *object = CTK_NEW(self->audit->arena, ctk_loaded);
    ctk_inspected *file = ctk_audit_inspect(self->audit, real);
    *object = (ctk_loaded){
        .path = path, .real = file->path, .binary = &file->binary, .parent = parent, .file = file};
    return object;
}

static void add_loaded(const loader *self, ctk_loaded *object)
{
    ctk_arena *arena = self->audit->arena;
    ctk_link_map *map = self->map;
    CTK_PUSH(arena, map->objects, object);
    ctk_map_put(arena, &map->known, object->real, object);
    if (object->binary->soname && !ctk_map_get(&map->known, object->binary->soname))
        ctk_map_put(arena, &map->known, object->binary->soname, object);
}

static void accept(const loader *self, ctk_need *need, const char *path, const char *real)
{
    const ctk_host *host = self->map->host;
    ctk_loaded *object = ctk_map_get(&self->map->known, real);
    if (!object) {
        object = new_loaded(self, path, real, need->user);
        object->of_host = host && ctk_map_get(&host->loaded, real);
        add_loaded(self, object);
    }
    ctk_map_put(self->audit->arena, &self->map->known, need->name, object);
    need->provider = object;
    need->outcome = CTK_NEED_FOUND;
}

/* Returns whether the search ends at this path. */
static bool try_path(const loader *self, ctk_need *need, const char *path)
{
    ctk_audit *audit = self->audit;
    const char *real = ctk_prefix_follow(audit, self->prefix, path);
    if (!real)
        return false;
    const ctk_binary *binary = ctk_audit_binary(audit, real);
    if (binary->type != CTK_BINARY_LIBRARY || !ctk_equal(binary->machine, audit->target->arch)) {
        /* The loader skips an ELF file for another architecture, and gives up at anything else. */
        bool foreign = binary->machine && !ctk_equal(binary->machine, audit->target->arch);
        if (!need->rejected || !foreign)
            need->rejected = path;
        return !foreign;
    }
    const char *on_board = ctk_audit_board_path(audit, real);
    if (on_board && !(audit->in_image && ctk_audit_is_stub(audit, real)) &&
        (ctk_audit_is_driver(audit, need->name) ||
         ctk_audit_matches(audit, "driver_directories", on_board))) {
        need->outcome = CTK_NEED_DRIVER;
        need->driver_copy = real;
        return true;
    }
    if (!ctk_audit_is_stub(audit, real)) {
        accept(self, need, path, real);
    } else if (!self->prefix->gathering) {
        need->provider = new_loaded(self, path, real, need->user);
        need->outcome = CTK_NEED_STUB;
    }
    return need->provider != NULL;
}

static bool try_directories(const loader *self, ctk_need *need, ctk_strings directories)
{
    CTK_EACH (directory, directories)
        if (try_path(self, need, ctk_path_join(self->audit->arena, *directory, need->name)))
            return true;
    return false;
}

static ctk_strings holders_in_rpath(ctk_audit *audit, const ctk_host *host, const char *library)
{
    ctk_strings directories = {0},
                unlisted = host->prefix->guessed ? host->rpath : host->outer_rpath;
    const ctk_strings *listed = ctk_map_get(&host->prefix->directories_with, library);
    for (size_t i = 0; listed && !host->prefix->guessed && i < listed->count; i++)
        if (ctk_map_get(&host->in_rpath, listed->items[i]))
            CTK_PUSH(audit->lasting, directories, listed->items[i]);
    CTK_EACH (directory, unlisted)
        if (ctk_is_file(ctk_path_join(audit->arena, *directory, library)))
            CTK_PUSH(audit->lasting, directories, *directory);
    return directories;
}

/* The directories of the host's RPATH that may hold LIBRARY. */
static ctk_strings host_rpath(ctk_audit *audit, ctk_host *host, const char *library)
{
    if (host->rpath.count <= MAX_PLAIN_RPATH)
        return host->rpath;
    /* Those of many programs together are too many to search for each need of each plugin. */
    ctk_strings *directories = ctk_map_get(&host->holders, library);
    if (!directories) {
        directories = CTK_NEW(audit->lasting, ctk_strings);
        *directories = holders_in_rpath(audit, host, library);
        ctk_map_put(audit->lasting, &host->holders, ctk_copy(audit->lasting, library), directories);
    }
    return *directories;
}

static bool try_rpaths(const loader *self, ctk_need *need)
{
    ctk_strings directories = {0};
    if (has_runpath(need->user))
        return false;
    for (const ctk_loaded *each = need->user; each; each = each->parent)
        if (each->binary->run_path_inherited)
            ctk_run_paths_add(self->audit->arena, &directories, each->run_paths);
    return try_directories(self, need, directories) ||
           (self->map->host &&
            try_directories(self, need, host_rpath(self->audit, self->map->host, need->name)));
}

/* An image may set LD_LIBRARY_PATH. A workspace puts its own lib on it, or each package's. */
static bool try_library_path(const loader *self, ctk_need *need)
{
    ctk_arena *arena = self->audit->arena;
    const ctk_prefix *prefix = self->prefix;
    const ctk_strings *holders =
        prefix->is_workspace ? ctk_map_get(&prefix->directories_with, need->name) : NULL;
    for (size_t i = 0; holders && i < holders->count; i++) {
        const char *directory = holders->items[i], *package = ctk_path_parent(arena, directory);
        if (ctk_equal(ctk_path_name(directory), "lib") &&
            (ctk_equal(package, prefix->root) ||
             ctk_equal(ctk_path_parent(arena, package), prefix->root)) &&
            try_path(self, need, ctk_path_join(arena, directory, need->name)))
            return true;
    }
    return try_directories(self, need, prefix->library_path);
}

static bool try_runpath(const loader *self, ctk_need *need)
{
    ctk_strings directories = {0};
    if (has_runpath(need->user))
        ctk_run_paths_add(self->audit->arena, &directories, need->user->run_paths);
    return try_directories(self, need, directories);
}

/* Python packages load the libraries of those that they require before their own modules. An
 * extension of PyTorch is imported after it, even if it does not say so. */
static bool try_python_packages(const loader *self, ctk_need *need)
{
    ctk_arena *arena = self->audit->arena;
    const ctk_strings *holders = ctk_map_get(&self->prefix->directories_with, need->name);
    if (self->map->first->binary->type == CTK_BINARY_PROGRAM || self->prefix->gathering)
        return false;
    const char *home =
        ctk_json_string(ctk_audit_rule(self->audit, "imported_first", need->name), "directory");
    for (const char *above = self->map->first->path; home && strlen(above) > 1;) {
        above = ctk_path_parent(arena, above);
        if (try_path(self, need, ctk_format(arena, "%s/%s/%s", above, home, need->name)))
            return true;
    }
    for (size_t i = 0; holders && i < holders->count; i++) {
        const char *path = ctk_path_join(arena, holders->items[i], need->name);
        bool loaded = home && ctk_ends_with(holders->items[i], ctk_format(arena, "/%s", home));
        CTK_EACH (object, self->map->objects)
            loaded =
                loaded || ctk_distribution_requires(arena, self->prefix, (*object)->real, path);
        if (loaded && try_path(self, need, path))
            return true;
    }
    return false;
}

static bool try_default_directories(const loader *self, ctk_need *need)
{
    ctk_audit *audit = self->audit;
    if (need->user->binary->no_default_directories && !self->prefix->gathering)
        return false;
    /* The board's own CUDA or a bundle stands where the tree's does. An image must bring its own,
     * except where the board mounts it into containers. */
    const bool has_cuda =
        !audit->in_image ||
        (audit->target->l4t &&
         ctk_version_within(audit->target->l4t, NULL,
                            ctk_json_string(audit->facts.data, "l4t_mounts_cuda_before")));
    return try_directories(self, need, self->prefix->first) ||
           (has_cuda && try_directories(self, need, (ctk_strings){&audit->cuda_directory, 1, 0})) ||
           try_directories(self, need, audit->system_directories);
}

/* A name with a slash is opened as it is, with no search. */
static void resolve_path(const loader *self, ctk_need *need)
{
    const ctk_audit *audit = self->audit;
    ctk_binary as_run_path = *need->user->binary;
    as_run_path.run_path = ctk_path_parent(audit->arena, need->name);
    ctk_run_paths entries = ctk_run_paths_of(audit, self->prefix, need->user->path, &as_run_path);
    if (entries.count == 1 && entries.items[0].directory &&
        (self->prefix->gathering || entries.items[0].kind != CTK_RUN_PATH_BUILD_TREE))
        try_path(
            self, need,
            ctk_path_join(audit->arena, entries.items[0].directory, ctk_path_name(need->name)));
    if (entries.count != 1 || entries.items[0].kind != CTK_RUN_PATH_RELATIVE ||
        self->prefix->gathering)
        return;
    /* It may be started in its own directory, or in one above that. */
    for (const char *start = self->map->first->path; strlen(start) > strlen(self->prefix->root);) {
        start = ctk_path_parent(audit->arena, start);
        if (try_path(
                self, need,
                ctk_audit_locate(audit->arena, ctk_path_join(audit->arena, start, need->name))))
            return;
    }
}

static ctk_need resolve(const loader *self, const ctk_loaded *user, const char *name)
{
    ctk_need need = {.user = user, .name = name, .outcome = CTK_NEED_MISSING};
    const ctk_host *host = self->map->host;
    const ctk_inspected *of_host = host ? ctk_map_get(&host->loaded, name) : NULL;
    if (strchr(name, '/'))
        resolve_path(self, &need);
    else if ((need.provider = ctk_map_get(&self->map->known, name)))
        need.outcome = CTK_NEED_FOUND;
    else if (of_host)
        accept(self, &need, of_host->path, of_host->path);
    else if (!try_rpaths(self, &need) && !try_library_path(self, &need) &&
             !try_runpath(self, &need) && !try_python_packages(self, &need) &&
             !try_default_directories(self, &need) && ctk_audit_is_driver(self->audit, name))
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

static void load_needs(const loader *self, ctk_loaded *user)
{
    ctk_arena *arena = self->audit->arena;
    user->run_paths = ctk_run_paths_of(self->audit, self->prefix, user->path, user->binary);
    CTK_EACH (name, user->binary->needed)
        CTK_PUSH(arena, self->map->needs, resolve(self, user, *name));
    CTK_EACH (filtee, user->binary->filtees) {
        const ctk_need need = resolve(self, user, filtee->name);
        if (need.outcome != CTK_NEED_MISSING || !filtee->optional)
            CTK_PUSH(arena, self->map->needs, need);
        if (need.outcome == CTK_NEED_FOUND)
            move_before(self->map, need.provider, user);
    }
}

static void load_rest(const loader *self)
{
    for (size_t i = 0; i < self->map->objects.count;) {
        ctk_loaded *object = self->map->objects.items[i];
        if (object->searched || object->of_host) {
            i++;
            continue;
        }
        object->searched = true;
        load_needs(self, object);
    }
}

static void load_first(const loader *self, const char *path)
{
    self->map->first = new_loaded(self, path, ctk_audit_real(self->audit, path), NULL);
    add_loaded(self, self->map->first);
}

ctk_link_map ctk_load_under(ctk_audit *audit, ctk_prefix *prefix, const char *path, ctk_host *host)
{
    ctk_link_map map = {.host = host};
    const loader self = {audit, prefix, &map};
    load_first(&self, path);
    load_rest(&self);
    if (map.first->binary->type == CTK_BINARY_PROGRAM)
        return map;
    /* Whatever opens a library has loaded these, so they are there though no need names them. */
    ctk_strings present = ctk_json_strings(audit->arena, audit->facts.data, "always_loaded");
    const cJSON *kind = ctk_audit_module_kind(audit, map.first->file);
    ctk_strings_add_each_once(audit->arena, &present,
                              ctk_json_strings(audit->arena, kind, "libraries"));
    CTK_EACH (name, present)
        resolve(&self, map.first, *name);
    load_rest(&self);
    return map;
}

ctk_needs ctk_load(ctk_audit *audit, ctk_prefix *prefix, const char *path, bool deep)
{
    ctk_link_map map = {0};
    const loader self = {audit, prefix, &map};
    load_first(&self, path);
    if (deep)
        load_rest(&self);
    else
        load_needs(&self, map.first);
    return map.needs;
}
