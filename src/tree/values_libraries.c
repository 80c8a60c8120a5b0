/* The tree's shared libraries, and the components that they belong to. */
#include "ctk/tree/values.h"

#include "ctk/base/embedded.h"
#include "ctk/base/version.h"

/* NAME for libNAME.so; else NULL. */
static const char *library_name(ctk_arena *arena, const char *path)
{
    const char *file = ctk_path_name(path);
    if (!ctk_glob("lib?*.so", file) || !ctk_is_word(file, "._+-"))
        return NULL;
    return ctk_copy_n(arena, file + strlen("lib"), strlen(file) - strlen("lib.so"));
}

static bool is_in_toolkit(const ctk_component *component)
{
    return component && component->kind == CTK_FROM_CUDA;
}

/* NVIDIA gives CUDA's own libraries the toolkit's version; the other products have theirs. */
static const char *version_of(const ctk_memtree *memtree, const ctk_node *node,
                              const ctk_component *component)
{
    const char *own = node->owner ? node->owner->version : NULL;
    own = own ? ctk_copy_n(memtree->arena, own, strspn(own, "0123456789.")) : "";
    return is_in_toolkit(component) || !ctk_version_is_dotted(own)
               ? ctk_version_series(memtree->arena, memtree->target->cuda)
               : own;
}

/* The name that the loader asks for: the shortest that has a version. */
static const char *loaded_name(ctk_arena *arena, ctk_nodes neighbours, const char *path)
{
    const char *prefix = ctk_format(arena, "%s.", path);
    const char *best = NULL;
    CTK_EACH (node, neighbours) {
        const char *other = (*node)->path;
        if (ctk_starts_with(other, prefix) && ctk_version_is_dotted(other + strlen(prefix)) &&
            (!best || strlen(other) < strlen(best)))
            best = other;
    }
    return ctk_path_name(best ? best : path);
}

static void add_libraries(const ctk_memtree *memtree, ctk_components table, const char *directory,
                          ctk_strings *seen, cJSON *list)
{
    ctk_arena *arena = memtree->arena;
    bool in_sysroot = ctk_root_of(directory) == &ctk_sysroot_root;
    ctk_strings opt_in =
        ctk_split(arena, ctk_embedded(CTK_TEMPLATES "/opt-in-libraries")->data, "\n");
    ctk_nodes nodes = ctk_memtree_list(memtree, directory);
    CTK_EACH (node, nodes) {
        const char *name = library_name(arena, (*node)->path);
        const ctk_component *component =
            ctk_component_of_library(table, ctk_path_name((*node)->path));
        bool in_tree = component && !component->has_build_files &&
                       ctk_strings_have(memtree->target->components, component->name);
        if (!name || ctk_strings_have(*seen, name) || (in_sysroot && !in_tree))
            continue;
        CTK_PUSH(arena, *seen, name);
        cJSON *library = ctk_json_append_object(list);
        ctk_json_add_string(library, "library", name);
        ctk_json_add_string(library, "folder", directory);
        ctk_json_add_string(library, "file", loaded_name(arena, nodes, (*node)->path));
        ctk_json_add_string(library, "version", version_of(memtree, *node, component));
        ctk_json_add_string(library, "component", component ? component->name : NULL);
        cJSON_AddBoolToObject(library, "stub", ctk_ends_with(directory, "/stubs"));
        cJSON_AddBoolToObject(library, "opt_in", ctk_strings_match(opt_in, name));
    }
}

static const char *header_directory(const ctk_memtree *memtree, const ctk_component *component)
{
    ctk_arena *arena = memtree->arena;
    ctk_strings directories =
        CTK_ARGV(arena, ctk_path_join(arena, memtree->target->target_dir, "include"),
                 CTK_SYSROOT "/usr/include",
                 ctk_path_join(arena, CTK_SYSROOT "/usr/include", memtree->target->triplet));
    CTK_EACH (directory, directories) {
        ctk_nodes nodes = ctk_memtree_list(memtree, *directory);
        CTK_EACH (node, nodes)
            if (ctk_strings_match(component->headers, ctk_path_name((*node)->path)))
                return *directory;
    }
    return directories.items[0];
}

static void add_component(const ctk_memtree *memtree, const ctk_component *component,
                          const cJSON *libraries, cJSON *item)
{
    ctk_json_add_string(item, "component", component->name);
    ctk_json_add_strings(item, "needs",
                         ctk_component_needs(memtree->arena, component, memtree->target->cuda));
    cJSON *own = cJSON_AddArrayToObject(item, "libraries");
    const cJSON *library;
    cJSON_ArrayForEach (library, libraries)
        if (ctk_equal(ctk_json_string(library, "component"), component->name))
            cJSON_AddItemToArray(own, ctk_must(cJSON_Duplicate(library, true)));
    bool separate = own->child && !is_in_toolkit(component);
    cJSON_AddBoolToObject(item, "separate_product", separate);
    if (separate) {
        ctk_json_add_string(item, "version", ctk_json_string(own->child, "version"));
        ctk_json_add_string(item, "header_folder", header_directory(memtree, component));
    }
}

void ctk_values_add_libraries(const ctk_memtree *memtree, cJSON *values)
{
    ctk_arena *arena = memtree->arena;
    ctk_components table = ctk_components_load(arena);
    const ctk_target *target = memtree->target;
    cJSON *libraries = cJSON_AddArrayToObject(values, "libraries");
    /* Each library once: the real one where there is one, else its stub. */
    ctk_strings directories =
        CTK_ARGV(arena, ctk_path_join(arena, target->target_dir, "lib"),
                 ctk_path_join(arena, target->target_dir, "lib/stubs"),
                 ctk_path_join(arena, CTK_SYSROOT "/usr/lib", target->triplet));
    ctk_strings seen = {0};
    CTK_EACH (directory, directories)
        add_libraries(memtree, table, *directory, &seen, libraries);
    cJSON *components = cJSON_AddArrayToObject(values, "components");
    CTK_EACH (component, table)
        if (!component->host && ctk_strings_have(target->components, component->name))
            add_component(memtree, component, libraries, ctk_json_append_object(components));
}
