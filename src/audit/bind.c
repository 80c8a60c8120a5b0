/* Looks up every reference of a process, as the loader does when it binds them all at once. */
#include "ctk/audit/loader.h"
#include "ctk/base/interrupt.h"
#include "ctk/base/version.h"
#include "ctk/catalog/data.h"

typedef struct {
    ctk_audit *audit;
    const ctk_prefix *prefix;
    const ctk_link_map *map;
    size_t number;   /* marks the files that are in this process */
    bool incomplete; /* it lacks a library, which may define anything */
    bool fragile;    /* it has a library that lost its versions, so the order of lookup matters */
    ctk_needs drivers;
    ctk_strings host_symbols; /* patterns */
} binder;

typedef struct {
    const ctk_definition *definition;
    ctk_inspected *file;
} binding;

static binding look_in_process(const binder *self, const ctk_reference *reference)
{
    CTK_EACH (each, self->map->objects) {
        const ctk_loaded *object = *each;
        if (reference->copy && object == self->map->first)
            continue;
        const ctk_definition *found = ctk_symbols_find(object->file->symbols, reference);
        if (found)
            return (binding){found, object->file};
    }
    return (binding){0};
}

static binding look_in_host(const binder *self, const ctk_reference *reference)
{
    const ctk_host *host = self->map->host;
    for (size_t i = 0; host && i < host->files.count; i++) {
        ctk_inspected *file = host->files.items[i];
        const ctk_definition *found =
            ctk_symbols_find(ctk_audit_symbols(self->audit, file), reference);
        if (found)
            return (binding){found, file};
    }
    return (binding){0};
}

/* The loader looks in the host first. Where the order cannot matter, the other is quicker. */
static binding look_up(const binder *self, const ctk_reference *reference)
{
    const binding first = (self->fragile ? look_in_host : look_in_process)(self, reference);
    return first.definition ? first
                            : (self->fragile ? look_in_process : look_in_host)(self, reference);
}

static const ctk_loaded *library_of(const binder *self, const ctk_reference *reference)
{
    return reference->library ? ctk_map_get(&self->map->known, reference->library) : NULL;
}

/* The tree has no driver, or not the board's, so this goes by the names of a driver's symbols. */
static const ctk_need *driver_for(const binder *self, const ctk_loaded *user,
                                  const ctk_reference *reference)
{
    ctk_audit *audit = self->audit;
    CTK_EACH (need, self->drivers) {
        const cJSON *rule = ctk_audit_rule(audit, "driver_symbols", need->name);
        if (ctk_equal(reference->library, need->name) ||
            (rule &&
             ctk_strings_match(ctk_json_strings(audit->arena, rule, "symbols"), reference->name)) ||
            (!rule && !need->driver_copy && need->user == user) ||
            (need->driver_copy && ctk_audit_defines(audit, need->driver_copy, reference)))
            return need;
    }
    return NULL;
}

static void check_against_stub(const binder *self, const ctk_loaded *user,
                               const ctk_reference *reference, const ctk_need *driver)
{
    ctk_audit *audit = self->audit;
    const char *stub =
        driver->driver_copy ? driver->driver_copy : ctk_audit_stub_for(audit, driver->name);
    if (stub && !ctk_audit_defines(audit, stub, reference))
        ctk_audit_suspect(audit, false, CTK_FINDING_MISSING_SYMBOL, user->path,
                          "build it against this tree, unless the target has a newer driver",
                          "needs %s, which the tree's %s does not define", reference->name,
                          driver->name);
}

/* Is an unresolved reference a fault that no other finding covers? */
static bool is_fault(const binder *self, const ctk_loaded *user, const ctk_reference *reference)
{
    const ctk_loaded *library = library_of(self, reference);
    if (library)
        return !ctk_strings_have(ctk_lacking_versions(self->audit->arena, user->binary,
                                                      reference->library, library->binary),
                                 reference->version);
    const ctk_need *driver = driver_for(self, user, reference);
    if (driver)
        check_against_stub(self, user, reference, driver);
    return !driver && !self->incomplete && !ctk_strings_match(self->host_symbols, reference->name);
}

static void check_binding(const binder *self, const ctk_loaded *user,
                          const ctk_reference *reference, binding bound)
{
    ctk_audit *audit = self->audit;
    if (reference->copy && bound.definition->size > reference->size)
        ctk_audit_find(audit, CTK_FINDING_SYMBOL_SIZE, user->path,
                       "link it again, against the library that it will load",
                       "has room for %ju bytes of %s, which has %ju in %s",
                       (uintmax_t)reference->size, ctk_demangle(audit->arena, reference->name),
                       (uintmax_t)bound.definition->size, ctk_audit_name(audit, bound.file->path));
    const ctk_loaded *library = self->fragile ? library_of(self, reference) : NULL;
    if (!library || library->file != bound.file || bound.file->symbols->versioned)
        return;
    const char *tolerant = ctk_json_string(audit->facts.data, "glibc_accepts_lost_versions");
    ctk_audit_suspect(
        audit, !audit->target->glibc || !ctk_version_within(audit->target->glibc, tolerant, NULL),
        CTK_FINDING_MISSING_VERSION, user->path,
        "ship the library that it was linked against, or link it again",
        "needs %s from %s, but %s has no symbol versions at all", reference->version,
        reference->library, ctk_audit_name(audit, library->path));
}

/* Most files are bound in many processes. Where the libraries that served one last time are all
 * here again, they still serve it. */
static bool is_known_to_bind(const binder *self, const ctk_inspected *file)
{
    CTK_EACH (supplier, file->suppliers)
        if ((*supplier)->process != self->number)
            return false;
    return file->bound && !self->fragile;
}

static void add_supplier(ctk_audit *audit, ctk_inspected *file, ctk_inspected *supplier)
{
    CTK_EACH (known, file->suppliers)
        if (*known == supplier)
            return;
    CTK_PUSH(audit->lasting, file->suppliers, supplier);
}

static void bind_object(const binder *self, const ctk_loaded *user)
{
    ctk_audit *audit = self->audit;
    ctk_inspected *file = user->file;
    ctk_unresolved unresolved = {0};
    ctk_map seen = {0};
    file->bound = true;
    file->suppliers.count = 0;
    CTK_EACH (reference, file->symbols->references) {
        if (ctk_interrupted())
            return;
        if (reference->weak && !reference->copy && !self->fragile)
            continue;
        const binding bound = look_up(self, reference);
        if (bound.definition) {
            add_supplier(audit, file, bound.file);
            check_binding(self, user, reference, bound);
        } else if (!reference->weak) {
            file->bound = false;
            if (!ctk_map_get(&seen, reference->name) && is_fault(self, user, reference)) {
                ctk_map_put(audit->arena, &seen, reference->name, reference);
                CTK_PUSH(audit->arena, unresolved, reference);
            }
        }
    }
    ctk_audit_unresolved(audit, self->prefix, self->map, user, unresolved);
}

static bool has_lost_versions(const binder *self, const ctk_loaded *user)
{
    CTK_EACH (wanted, user->binary->versions_needed) {
        const ctk_loaded *library = ctk_map_get(&self->map->known, wanted->library);
        if (library && !library->file->symbols->versioned)
            return true;
    }
    return false;
}

static void survey(binder *self)
{
    ctk_audit *audit = self->audit;
    const ctk_link_map *map = self->map;
    CTK_EACH (object, map->objects) {
        ctk_audit_symbols(audit, (*object)->file);
        self->incomplete |= (*object)->file->damage != NULL;
        (*object)->file->process = self->number;
    }
    CTK_EACH (object, map->objects)
        self->fragile |= has_lost_versions(self, *object);
    CTK_EACH (need, map->needs) {
        self->incomplete |= need->outcome == CTK_NEED_MISSING || need->outcome == CTK_NEED_STUB;
        if (need->outcome == CTK_NEED_DRIVER)
            CTK_PUSH(audit->arena, self->drivers, *need);
    }
    for (size_t i = 0; map->host && i < map->host->drivers.count; i++)
        CTK_PUSH(audit->arena, self->drivers, map->host->drivers.items[i]);
    if (map->first->binary->type == CTK_BINARY_LIBRARY) {
        const cJSON *kind = ctk_audit_module_kind(audit, map->first->file);
        self->host_symbols = ctk_json_strings(audit->arena, kind, "symbols");
        ctk_strings_append(audit->arena, &self->host_symbols,
                           ctk_json_strings(audit->arena, audit->facts.data, "host_symbols"));
        /* A module that is not linked to PyTorch may still use its C interface once it is loaded.
         */
        CTK_DATA_EACH (rule, audit->facts.data, "imported_first")
            if (kind && !ctk_map_get(&map->known, ctk_json_string(rule, "library")))
                ctk_strings_append(audit->arena, &self->host_symbols,
                                   ctk_json_strings(audit->arena, rule, "symbols"));
    }
    /* Without a sysroot, not even the C library is there. */
    self->incomplete |= !audit->sysroot;
}

void ctk_audit_bindings(ctk_audit *audit, const ctk_prefix *prefix, const ctk_link_map *map)
{
    binder self = {audit, prefix, map, .number = ++audit->processes};
    survey(&self);
    /* A distribution leaves a library's symbols open on purpose, for its users to supply. */
    const bool is_system_library = map->first->binary->type == CTK_BINARY_LIBRARY &&
                                   audit->sysroot && !audit->in_image &&
                                   ctk_path_is_inside(map->first->real, audit->sysroot);
    CTK_EACH (each, map->objects) {
        const ctk_loaded *object = *each;
        CTK_AUDIT_STEP(audit);
        audit->only_warn |= is_system_library || ctk_audit_is_boards(audit, object->real);
        if (object->file->damage)
            ctk_audit_corrupt(audit, object->path, object->file->damage);
        if (!object->of_host && (object == map->first || !is_known_to_bind(&self, object->file)))
            bind_object(&self, object);
    }
}
