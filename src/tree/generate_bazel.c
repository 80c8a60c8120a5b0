/* The Bazel module: in each tree, and in the directory that holds several. Its files name the trees
 * and nothing of their contents, which Bazel reads from each tree's own tree.json and record. */
#include "ctk/tree/values.h"

#include "ctk/base/log.h"
#include "ctk/base/version.h"
#include "ctk/tree/tree.h"

static const char mark[] = "# Written by ctk-sysroot, which replaces it while this line is here.\n";

static const cJSON *module_values(ctk_arena *arena, const ctk_target *targets, size_t count)
{
    cJSON *values = ctk_json_new_object(arena);
    cJSON *trees = cJSON_AddArrayToObject(values, "trees");
    ctk_strings series = {0};
    ctk_strings names = {0};
    for (size_t i = 0; i < count; i++) {
        const char *directory = count > 1 ? targets[i].directory : NULL;
        const char *name = ctk_plain_name(arena, directory ? directory : targets[i].name);
        while (ctk_strings_have(names, name))
            name = ctk_format(arena, "%s_", name);
        CTK_PUSH(arena, names, name);
        ctk_strings_add_once(arena, &series, ctk_version_series(arena, targets[i].cuda));
        cJSON *tree = ctk_json_append_object(trees);
        ctk_json_add_string(tree, "name", name);
        ctk_json_add_string(tree, "folder", directory ? directory : ".");
    }
    ctk_versions_sort(&series);
    ctk_json_add_string(values, "series",
                        ctk_replace(arena, ctk_join(arena, series, "_"), ".", "_"));
    return values;
}

static bool render_module(ctk_arena *arena, const ctk_target *targets, size_t count,
                          ctk_nodes *files, ctk_error *err)
{
    ctk_memtree module = {.arena = arena, .target = targets};
    if (!ctk_memtree_put_templates(&module, CTK_TEMPLATES "/bazel", "",
                                   module_values(arena, targets, count), err))
        return false;
    *files = module.nodes;
    CTK_EACH (file, *files)
        (*file)->text = ctk_bytes_of(ctk_format(arena, "%s%s", mark, (*file)->text.data));
    return true;
}

bool ctk_memtree_put_bazel_module(ctk_memtree *memtree, ctk_error *err)
{
    ctk_nodes files;
    if (!render_module(memtree->arena, memtree->target, 1, &files, err))
        return false;
    CTK_EACH (file, files)
        ctk_memtree_put_text(memtree, (*file)->path, (*file)->text);
    return true;
}

/* The text of a file that this tool wrote; "" where nothing is, NULL for anything else. */
static const char *own_text(ctk_arena *arena, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return "";
    const char *text = S_ISREG(status.st_mode) ? ctk_optional_text(arena, path) : "";
    return ctk_starts_with(text, mark) ? text : NULL;
}

static const char *find_obstacle(ctk_arena *arena, const char *output, ctk_nodes files)
{
    CTK_EACH (file, files)
        if (!own_text(arena, ctk_path_join(arena, output, (*file)->path)))
            return ctk_path_join(arena, output, (*file)->path);
    /* A directory of that name that holds no such file is the user's, or one of the trees. */
    const char *directory = ctk_path_join(arena, output, "bazel");
    struct stat status;
    ctk_strings names = {0};
    ctk_error unreadable;
    if (lstat(directory, &status) != 0)
        return NULL;
    bool is_own = S_ISDIR(status.st_mode) &&
                  ctk_list_directory(arena, directory, &names, &unreadable) &&
                  (!names.count || ctk_strings_have(names, "BUILD.bazel"));
    return is_own ? NULL : directory;
}

bool ctk_generate_for_all(const ctk_lock *lock, const char *output, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_nodes files;
    if (lock->targets.count < 2)
        return true;
    if (!render_module(&arena, lock->targets.items, lock->targets.count, &files, err))
        return false;
    const char *obstacle = find_obstacle(&arena, output, files);
    if (obstacle) {
        ctk_warn("%s is not this tool's, so %s gets no Bazel module for all its trees; give -o a "
                 "directory of their own if you need one",
                 obstacle, output);
        return true;
    }
    CTK_EACH (file, files) {
        const char *path = ctk_path_join(&arena, output, (*file)->path);
        if (!ctk_equal(own_text(&arena, path), (*file)->text.data) &&
            (!ctk_make_directories(ctk_path_parent(&arena, path), err) ||
             !ctk_write_file(path, (*file)->text, 0644, err)))
            return false;
    }
    return true;
}
