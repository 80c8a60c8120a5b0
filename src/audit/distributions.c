/* Python distributions, installed or in a wheel: the files that each owns, and what it requires. */
#include "check_steps.h"

static const char *normal_name(ctk_arena *arena, const char *text, const char *ends)
{
    char *name = ctk_lower(arena, ctk_copy_n(arena, text, strcspn(text, ends)));
    return ctk_replace(arena, ctk_replace(arena, name, "_", "-"), ".", "-");
}

const char *ctk_python_required_name(ctk_arena *arena, const char *requirement)
{
    return normal_name(arena, requirement, " [(;<>=!~@");
}

const char *ctk_python_installed_name(ctk_arena *arena, const char *path)
{
    return normal_name(arena, ctk_replace(arena, ctk_path_name(path), ".egg-info", ""), "-");
}

static void add_file(ctk_audit *audit, ctk_prefix *prefix, ctk_distribution *owner,
                     const char *name)
{
    ctk_arena *arena = audit->arena;
    const char *path = ctk_path_join(audit->lasting, owner->site, name);
    const char *directory = ctk_path_parent(arena, path);
    ctk_map_put(audit->lasting, &prefix->owners, path, owner);
    if (ctk_equal(ctk_path_name(name), "__init__.py") &&
        !ctk_is_file(ctk_path_join(arena, directory, "../__init__.py")))
        ctk_follow_imports(audit, prefix, owner->site, directory);
    else if (!strchr(name, '/'))
        ctk_follow_imports(audit, prefix, owner->site, path);
    if (!ctk_ends_with(name, ".so") && !ctk_glob("*.so.[0-9]*", ctk_path_name(name)))
        return;
    CTK_PUSH(audit->lasting, owner->libraries, path);
    if (!ctk_is_file(path) && !ctk_is_wheel_test(audit, prefix, path))
        ctk_audit_find(audit, CTK_FINDING_MISSING_FILE, path, "install that package again",
                       "is part of the Python package %s, but is missing", owner->name);
}

void ctk_read_distribution(ctk_audit *audit, ctk_prefix *prefix, const char *directory)
{
    CTK_AUDIT_STEP(audit);
    ctk_arena *arena = audit->arena, *lasting = audit->lasting;
    ctk_distribution *self = CTK_NEW(lasting, ctk_distribution);
    self->name = ctk_python_installed_name(lasting, directory);
    self->site = ctk_path_parent(lasting, directory);
    ctk_map_put(lasting, &prefix->distributions, ctk_path_join(lasting, self->site, self->name),
                self);
    const ctk_strings required =
        ctk_audit_fields(arena, ctk_path_join(arena, directory, "METADATA"), "Requires-Dist");
    CTK_EACH (each, required)
        ctk_strings_add_once(lasting, &self->requirements,
                             ctk_python_required_name(lasting, *each));
    const ctk_strings lines = ctk_split(
        arena, ctk_optional_text(arena, ctk_path_join(arena, directory, "RECORD")), "\r\n");
    CTK_EACH (line, lines) {
        const bool quoted = **line == '"';
        const char *name =
            ctk_copy_n(arena, *line + quoted, strcspn(*line + quoted, quoted ? "\"" : ","));
        if (ctk_path_is_confined(name))
            add_file(audit, prefix, self, name);
    }
}

bool ctk_distribution_requires(ctk_arena *arena, const ctk_prefix *prefix, const char *user,
                               const char *library)
{
    const ctk_distribution *from = ctk_map_get(&prefix->owners, user);
    const ctk_distribution *to = ctk_map_get(&prefix->owners, library);
    if (!from || !to || from == to || !ctk_equal(from->site, to->site))
        return false;
    ctk_strings names = {0};
    ctk_strings_append(arena, &names, from->requirements);
    for (size_t i = 0; i < names.count; i++) {
        const ctk_distribution *next =
            ctk_map_get(&prefix->distributions, ctk_path_join(arena, from->site, names.items[i]));
        if (next)
            ctk_strings_add_each_once(arena, &names, next->requirements);
    }
    return ctk_strings_have(names, to->name);
}

/* To judge by its name, does the library come with a package that the wheel requires? */
static bool wheel_requires(const ctk_audit *audit, const ctk_prefix *prefix, const ctk_need *need)
{
    const ctk_distribution *owner = ctk_map_get(&prefix->owners, need->user->real);
    const char *rest = ctk_after(need->name, "lib");
    if (!prefix->is_wheel || !owner || !rest || ctk_prefix_files(prefix, need->name).count)
        return false;
    const char *word = ctk_format(audit->arena, "-%s-", normal_name(audit->arena, rest, "._-"));
    CTK_EACH (name, owner->requirements)
        if (strstr(ctk_replace(audit->arena, ctk_format(audit->arena, "-%s-", *name), "-lib", "-"),
                   word) ||
            (ctk_audit_matches(audit, "cuda_wheels", *name) &&
             ctk_audit_component(&audit->facts, need->name)))
            return true;
    return false;
}

bool ctk_is_of_other_package(const ctk_link_map *map, const ctk_need *need)
{
    const ctk_distribution *owner = ctk_map_get(&map->prefix->owners, map->first->real);
    const char *package =
        ctk_json_string(ctk_audit_rule(map->audit, "imported_first", need->name), "package");
    /* An installed package's requirements are installed beside it, or else they are missing. */
    const bool is_owed =
        package && owner &&
        (ctk_equal(owner->name, package) ||
         (!map->prefix->is_wheel && ctk_strings_have(owner->requirements, package)));
    return (package && !is_owed && (owner || map->module_kind)) ||
           wheel_requires(map->audit, map->prefix, need);
}

bool ctk_is_wheel_test(ctk_audit *audit, const ctk_prefix *prefix, const char *path)
{
    const ctk_distribution *owner = ctk_map_get(&prefix->owners, path);
    return owner && ctk_audit_matches(audit, "wheel_tests", path + strlen(owner->site));
}
