/* How pkg-config and CMake's find_package come to know the tree's libraries. */
#include "ctk/tree/values.h"

#include "ctk/base/version.h"
#include "ctk/catalog/data.h"

/* Under the library's own name and in lower case, each plain and with the version. */
static bool put_pkg_config(ctk_memtree *memtree, const cJSON *tree_values, const cJSON *library,
                           ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    const char *name = ctk_json_string(library, "library");
    const char *series = ctk_version_series(arena, ctk_json_string(library, "version"));
    cJSON *values = ctk_json_own(arena, cJSON_Duplicate(library, true));
    cJSON_AddItemToObject(values, "tree", cJSON_CreateObjectReference(tree_values->child));
    cJSON_AddBoolToObject(values, "static", ctk_equal(name, "cudart_static"));
    cJSON_AddBoolToObject(values, "shared", ctk_json_get(library, "file") != NULL);
    const char *versioned = ctk_format(arena, "%s-%s", name, series);
    ctk_strings names =
        CTK_ARGV(arena, name, versioned, ctk_lower(arena, name), ctk_lower(arena, versioned));
    CTK_EACH (each, names) {
        const char *path =
            ctk_format(arena, "%s/lib/pkgconfig/%s.pc", memtree->target->target_dir, *each);
        if (!ctk_memtree_put_rendered(memtree, CTK_TEMPLATES "/library.pc.in", values, path, err))
            return false;
    }
    return true;
}

/* A config file in lower case answers to every spelling of the package's name. */
static bool put_cmake_package(ctk_memtree *memtree, const cJSON *component, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    const char *name = ctk_json_string(component, "component");
    const char *directory = ctk_format(arena, "%s/lib/cmake/%s", memtree->target->target_dir, name);
    if (!ctk_json_flag(component, "separate_product") || ctk_memtree_follow(memtree, directory))
        return true;
    return ctk_memtree_put_rendered(memtree, CTK_TEMPLATES "/package/config.cmake.in", component,
                                    ctk_format(arena, "%s/%s-config.cmake", directory, name),
                                    err) &&
           ctk_memtree_put_rendered(
               memtree, CTK_TEMPLATES "/package/version.cmake.in", component,
               ctk_format(arena, "%s/%s-config-version.cmake", directory, name), err);
}

bool ctk_memtree_put_packages(ctk_memtree *memtree, const cJSON *values, ctk_error *err)
{
    ctk_arena *arena = memtree->arena;
    CTK_DATA_EACH (component, values, "components")
        if (!put_cmake_package(memtree, component, err))
            return false;
    CTK_DATA_EACH (library, values, "libraries")
        if (!put_pkg_config(memtree, values, library, err))
            return false;
    /* Header-only and static parts, which have no shared library to be found by. */
    ctk_strings others = CTK_ARGV(arena, "cccl", "thrust", "cub", "cudart_static");
    CTK_EACH (name, others) {
        cJSON *library = ctk_json_new_object(arena);
        ctk_json_add_string(library, "library", *name);
        ctk_json_add_string(library, "folder",
                            ctk_path_join(arena, memtree->target->target_dir, "lib"));
        ctk_json_add_string(library, "version", ctk_json_string(values, "cuda_series"));
        if (!put_pkg_config(memtree, values, library, err))
            return false;
    }
    return true;
}
