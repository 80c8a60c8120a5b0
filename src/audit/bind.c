/* Looks up every reference of a process, as the loader does when it binds them all at once. */
#include "check_steps.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/version.h"
#include "ctk/catalog/data.h"

enum {
    MAX_NAMED = 25 /* symbols of one file */
};

typedef struct {
    ctk_audit *audit;
    const ctk_link_map *map;
    ctk_inspected_files own, of_host;
    bool incomplete; /* it lacks a library, which may define anything */
    bool fragile;    /* it has a library that lost its versions, so the order of lookup matters */
    ctk_needs drivers;
} binder;

typedef struct {
    const ctk_definition *definition;
    ctk_inspected *file;
} binding;

static binding look_in(const binder *self, ctk_inspected_files files,
                       const ctk_reference *reference)
{
    CTK_EACH (file, files) {
        const ctk_definition *found =
            ctk_symbols_find(ctk_audit_symbols(self->audit, *file), reference);
        if (found && !(reference->copy && *file == self->map->first->file))
            return (binding){found, *file};
    }
    return (binding){0};
}

/* The loader looks in the host first. Where the order cannot matter, the other is quicker. */
static binding look_up(const binder *self, const ctk_reference *reference)
{
    const binding first = look_in(self, self->fragile ? self->of_host : self->own, reference);
    return first.definition ? first
                            : look_in(self, self->fragile ? self->own : self->of_host, reference);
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
            ctk_json_matches(rule, "symbols", reference->name) ||
            (!rule && !need->driver_copy && need->user == user) ||
            (need->driver_copy && ctk_audit_defines(audit, need->driver_copy, reference->name)))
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
    if (stub && !ctk_audit_defines(audit, stub, reference->name))
        ctk_audit_suspect(audit, false, CTK_FINDING_MISSING_SYMBOL, user->path,
                          "build it against this tree, unless the target has a newer driver",
                          "needs %s, which the tree's %s does not define", reference->name,
                          driver->name);
}

static bool is_left_to_host(const ctk_link_map *map, const char *symbol)
{
    /* A module that is not linked to PyTorch may still use its C interface once it is loaded. */
    CTK_DATA_EACH (rule, map->audit->facts.data, "imported_first")
        if (map->module_kind && ctk_json_matches(rule, "symbols", symbol) &&
            !ctk_map_get(&map->known, ctk_json_string(rule, "library")))
            return true;
    return map->first->binary->type == CTK_BINARY_LIBRARY &&
           (ctk_json_matches(map->module_kind, "symbols", symbol) ||
            ctk_audit_matches(map->audit, "host_symbols", symbol));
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
    return !driver && !self->incomplete && !is_left_to_host(self->map, reference->name);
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
    if (!library || library->file != bound.file || bound.file->binary.symbols.versioned)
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
        if ((*supplier)->process != self->audit->processes)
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
    ctk_map unresolved = {0};
    file->bound = true;
    file->suppliers.count = 0;
    CTK_EACH (reference, file->binary.symbols.references) {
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
            if (is_fault(self, user, reference) &&
                ctk_map_add(audit->arena, &unresolved, reference->name) &&
                unresolved.count <= MAX_NAMED)
                ctk_report_unresolved(self->map, user, reference);
        }
    }
    if (unresolved.count > MAX_NAMED)
        ctk_audit_find(audit, CTK_FINDING_MISSING_SYMBOL, user->path,
                       "correct those above, and check it again",
                       "needs %zu more symbols that no loaded library defines",
                       unresolved.count - MAX_NAMED);
}

static bool has_lost_versions(const ctk_link_map *map, const ctk_loaded *user)
{
    CTK_EACH (wanted, user->binary->versions_needed) {
        const ctk_loaded *library = ctk_map_get(&map->known, wanted->library);
        if (library && !ctk_audit_symbols(map->audit, library->file)->versioned)
            return true;
    }
    return false;
}

static binder survey(const ctk_link_map *map)
{
    ctk_audit *audit = map->audit;
    /* Without a sysroot, not even the C library is there. */
    binder self = {audit, map, .incomplete = !audit->sysroot};
    audit->processes++;
    CTK_EACH (object, map->objects) {
        ctk_inspected *file = (*object)->file;
        ctk_audit_symbols(audit, file);
        file->process = audit->processes;
        CTK_PUSH(audit->arena, self.own, file);
        self.incomplete |= file->damage != NULL;
        self.fragile |= has_lost_versions(map, *object);
    }
    CTK_EACH (need, map->needs) {
        self.incomplete |= need->outcome == CTK_NEED_MISSING || need->outcome == CTK_NEED_STUB;
        if (need->outcome == CTK_NEED_DRIVER)
            CTK_PUSH(audit->arena, self.drivers, *need);
    }
    if (map->host) {
        self.of_host = map->host->files;
        CTK_EACH (need, map->host->drivers)
            CTK_PUSH(audit->arena, self.drivers, *need);
    }
    return self;
}

void ctk_check_bindings(const ctk_link_map *map)
{
    ctk_audit *audit = map->audit;
    const binder self = survey(map);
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
