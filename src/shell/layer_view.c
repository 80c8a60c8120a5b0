#include "ctk/shell/layer_view.h"

#include "layer.h"

static const char *read_merged_link(ctk_arena *arena, const char *path, const void *context)
{
    const ctk_layer_view *view = context;
    const char *own = ctk_path_join(arena, view->upper, path);
    struct stat status;
    return ctk_read_link(arena,
                         lstat(own, &status) == 0 ? own : ctk_path_join(arena, view->root, path));
}

static const char *resolve(ctk_arena *arena, const ctk_layer_view *view, const char *path)
{
    const char *inner = ctk_path_resolve(arena, path, read_merged_link, view, NULL);
    return inner ? inner : "";
}

/* Where the shell has PATH. A file that was removed there is a device in the layer. */
static const char *merged(ctk_arena *arena, const ctk_layer_view *view, const char *path)
{
    const char *inner = resolve(arena, view, path), *own = ctk_path_join(arena, view->upper, inner);
    return access(own, F_OK) == 0 ? own : ctk_path_join(arena, view->root, inner);
}

/* The root's CUDA and our own files are the tree's, which has them outside the sysroot. */
static bool is_of_os(const char *inner)
{
    return !ctk_path_is_inside(inner, "usr/local") &&
           !ctk_path_is_inside(inner, "usr/lib/ctk-sysroot");
}

const char *ctk_layer_view_file(ctk_arena *arena, const ctk_layer_view *view, const char *path)
{
    CTK_SCOPED_ARENA(scratch);
    const char *file = merged(&scratch, view, path);
    if (!ctk_is_file(file))
        return NULL;
    if (ctk_path_is_inside(file, view->upper))
        return ctk_copy(arena, file);
    const char *locked = ctk_follow_in(&scratch, view->sysroot, path);
    if (locked && ctk_is_file(locked))
        return NULL;
    return is_of_os(file + strlen(view->root) + 1) ? ctk_copy(arena, file) : NULL;
}

static ctk_strings names_in(ctk_arena *arena, const ctk_layer_view *view, const char *directory,
                            const char *pattern)
{
    const char *inner = resolve(arena, view, directory);
    ctk_strings all = ctk_optional_names(arena, ctk_path_join(arena, view->upper, inner));
    ctk_strings names = {0};
    if (is_of_os(inner))
        ctk_strings_append(arena, &all,
                           ctk_optional_names(arena, ctk_path_join(arena, view->root, inner)));
    ctk_strings_sort(&all);
    CTK_EACH (name, all)
        if (ctk_glob(pattern, *name) && (name == all.items || !ctk_equal(*name, name[-1])))
            CTK_PUSH(arena, names, *name);
    return names;
}

ctk_strings ctk_layer_view_libraries(ctk_arena *arena, const ctk_layer_view *view,
                                     const char *directory)
{
    return names_in(arena, view, directory, "*.so*");
}

static void read_configuration(ctk_arena *arena, ctk_layer_view *view)
{
    ctk_strings files = names_in(arena, view, "/etc/ld.so.conf.d", "*.conf");
    CTK_EACH (file, files)
        *file = ctk_path_join(arena, "/etc/ld.so.conf.d", *file);
    CTK_PUSH(arena, files, "/etc/ld.so.conf");
    CTK_EACH (file, files) {
        const ctk_strings lines =
            ctk_split(arena, ctk_optional_text(arena, merged(arena, view, *file)), "\r\n");
        CTK_EACH (line, lines) {
            const char *path = ctk_trim(arena, ctk_copy_n(arena, *line, strcspn(*line, "#")));
            if (*path == '/')
                ctk_strings_add_once(arena, &view->library_directories,
                                     ctk_format(arena, "/%s", ctk_path_normal(arena, path, NULL)));
        }
    }
}

static bool has_software(const char *layer)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_map configured = ctk_layer_configured_files(&arena, layer);
    ctk_strings pending = CTK_ARGV(&arena, "/usr", "/opt");
    for (size_t i = 0; i < pending.count; i++) {
        const char *path = pending.items[i], *own = ctk_format(&arena, "%s/upper%s", layer, path);
        struct stat status;
        if (lstat(own, &status) != 0 || ctk_ends_with(path, "/__pycache__"))
            continue;
        if (!S_ISDIR(status.st_mode)) {
            if (status.st_size && !ctk_map_get(&configured, path))
                return true;
            continue;
        }
        const ctk_strings names = ctk_optional_names(&arena, own);
        CTK_EACH (name, names)
            CTK_PUSH(&arena, pending, ctk_path_join(&arena, path, *name));
    }
    return false;
}

const ctk_layer_view *ctk_layer_view_open(ctk_arena *arena, const ctk_tree *tree)
{
    if (!ctk_strings_have(tree->target->components, CTK_SHELL_COMPONENT))
        return NULL;
    const char *layer = ctk_shell_layer_directory(arena, tree);
    if (!ctk_equal(ctk_layer_read_record(arena, layer).system,
                   ctk_layer_record_of(arena, tree).system) ||
        !has_software(layer))
        return NULL;
    ctk_layer_view *view = CTK_NEW(arena, ctk_layer_view);
    view->upper = ctk_absolute_path(arena, ctk_path_join(arena, layer, "upper"));
    view->sysroot = ctk_tree_path(arena, tree, CTK_SYSROOT);
    view->root = ctk_tree_path(arena, tree, CTK_SHELL_ROOT);
    read_configuration(arena, view);
    return view;
}
