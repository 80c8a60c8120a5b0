#include "ctk/catalog/components.h"

#include "ctk/base/names.h"
#include "ctk/base/path.h"

static ctk_component read_component(ctk_arena *arena, const cJSON *entry)
{
    ctk_component component = {
        .name = ctk_json_string(entry, "name"),
        .summary = ctk_json_string(entry, "summary"),
        .libraries = ctk_json_strings(arena, entry, "libraries"),
        .headers = ctk_json_strings(arena, entry, "headers"),
        .loads = ctk_json_strings(arena, entry, "loads"),
        .base = ctk_json_flag(entry, "base"),
        .host = ctk_json_flag(entry, "host"),
        .product = ctk_json_string(entry, "product"),
        .os_packages = ctk_json_strings(arena, entry, "packages"),
        .package_names = ctk_json_strings(arena, entry, "package_names"),
        .sysroot_packages = ctk_json_strings(arena, entry, "sysroot_packages"),
        .has_build_files = ctk_json_flag(entry, "has_build_files"),
        .programs = ctk_json_strings(arena, entry, "programs"),
        .exists = ctk_json_string(entry, "exists"),
        .entry = entry,
    };
    component.kind = ctk_json_get(entry, "shell")    ? CTK_FROM_SHELL
                     : component.product             ? CTK_FROM_PRODUCT
                     : ctk_json_get(entry, "redist") ? CTK_FROM_CUDA
                     : component.os_packages.count   ? CTK_FROM_OS
                                                     : CTK_FROM_PROFILE;
    CTK_DATA_EACH (part, entry, "redist")
        ctk_strings_add_each_once(arena, &component.aliases, ctk_json_strings(arena, part, "keys"));
    ctk_strings_add_each_once(arena, &component.aliases, ctk_json_strings(arena, entry, "aliases"));
    return component;
}

ctk_components ctk_components_load(ctk_arena *arena)
{
    ctk_components table = {0};
    CTK_DATA_EACH (entry, ctk_data(arena, "components"), "components")
        CTK_PUSH(arena, table, read_component(arena, entry));
    return table;
}

ctk_strings ctk_cuda_packages_load(ctk_arena *arena, ctk_components table)
{
    ctk_strings all = ctk_json_strings(arena, ctk_data(arena, "components"), "package_names");
    CTK_EACH (component, table)
        ctk_strings_add_each_once(arena, &all, component->package_names);
    return all;
}

const ctk_component *ctk_component_of_package(ctk_components table, const char *package)
{
    CTK_EACH (component, table)
        if (ctk_strings_match(component->package_names, package))
            return component;
    return NULL;
}

const ctk_component *ctk_component_named(ctk_components table, const char *name)
{
    CTK_EACH (component, table)
        if (ctk_same_name(component->name, name) || ctk_names_have(component->aliases, name))
            return component;
    return strncasecmp(name, "lib", 3) == 0 ? ctk_component_named(table, name + 3) : NULL;
}

const ctk_component *ctk_component_of_library(ctk_components table, const char *file)
{
    if (!ctk_starts_with(file, "lib"))
        return NULL;
    CTK_SCOPED_ARENA(arena);
    char *name = ctk_copy_n(&arena, file + 3, strcspn(file + 3, "."));
    char *suffix = strstr(name, "_static");
    if (suffix)
        *suffix = '\0';
    CTK_EACH (component, table)
        if (ctk_strings_match(component->libraries, name))
            return component;
    return NULL;
}

const ctk_component *ctk_component_of_header(ctk_components table, const char *header)
{
    CTK_EACH (component, table)
        if (ctk_strings_match(component->headers, header))
            return component;
    return NULL;
}

const ctk_component *ctk_component_of_path(ctk_components table, const char *target_dir,
                                           const char *path)
{
    CTK_SCOPED_ARENA(arena);
    const char *name = ctk_path_name(path);
    if (ctk_starts_with(path, "bin/"))
        CTK_EACH (component, table)
            if (ctk_strings_have(component->programs, name))
                return component;
    if (!ctk_path_is_inside(path, target_dir))
        return NULL;
    const char *include = ctk_format(&arena, "%s/include/", target_dir);
    const ctk_component *component = ctk_starts_with(path, include)
                                         ? ctk_component_of_header(table, path + strlen(include))
                                         : ctk_component_of_library(table, name);
    return component && component->libraries.count ? component : NULL;
}

ctk_strings ctk_component_names(ctk_arena *arena, ctk_components table)
{
    ctk_strings names = {0};
    CTK_EACH (component, table)
        CTK_PUSH(arena, names, component->name);
    return names;
}

ctk_strings ctk_component_needs(ctk_arena *arena, const ctk_component *component, const char *cuda)
{
    ctk_strings names = {0};
    CTK_DATA_EACH (need, component->entry, "needs")
        if (ctk_data_applies(need, cuda) && !ctk_json_flag(need, "if_static") &&
            !ctk_json_flag(need, "if_provided") && !ctk_json_get(need, "release_before"))
            CTK_PUSH(arena, names, ctk_json_string(need, "name"));
    return names;
}
