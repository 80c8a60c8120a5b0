/* What a layer adds to its tree and hides of it, and emptying or removing it. */
#include "layer.h"

#include "ctk/base/fs.h"

#include <sys/xattr.h>
#include <time.h>

/* Caches, and what each entry writes. */
static const char unlisted_paths[] =
    "*/__pycache__/* */.cache/* */.ccache/* /var/cache/* /var/lib/apt/lists/* "
    "/etc/ld.so.cache /etc/passwd /etc/group /etc/localtime /etc/ssl/certs/ca-certificates.crt";

typedef struct {
    ctk_arena *arena;
    const char *root;      /* the tree's */
    const char *directory; /* a part of the layer */
    const char *inside;    /* where that is in the shell */
    ctk_layer_files *files;
    const ctk_map *configured;
    ctk_strings unlisted;
} listing;

static const char *own_path(const listing *l, const char *path)
{
    return ctk_format(l->arena, "%s%s", l->directory, path + strlen(l->inside));
}

/* overlayfs marks a directory that was removed and made again. It hides all that the tree has
 * there, now or later. */
static bool is_opaque(const char *directory)
{
    char value;
    return lgetxattr(directory, "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

/* The tree's files below PATH for which the layer has nothing of its own. */
static bool list_hidden(const listing *l, const char *path, ctk_error *err)
{
    ctk_files hidden;
    struct stat own;
    if (!ctk_walk(l->arena, ctk_format(l->arena, "%s%s", l->root, path), &hidden, err))
        return false;
    CTK_EACH (file, hidden) {
        const char *below = ctk_path_join(l->arena, path, file->path);
        if (lstat(own_path(l, below), &own) != 0)
            CTK_PUSH(l->arena, *l->files, {below, CTK_LAYER_REMOVED});
    }
    return true;
}

static void list_file(const listing *l, const char *path, const struct stat *own,
                      const struct stat *original)
{
    if (ctk_strings_match(l->unlisted, path) ||
        ctk_equal(ctk_map_get(l->configured, path), ctk_layer_change_time(l->arena, own)))
        return;
    if (S_ISCHR(own->st_mode) && original) {
        CTK_PUSH(l->arena, *l->files, {path, CTK_LAYER_REMOVED});
    } else if (!original) {
        /* bubblewrap leaves an empty, read-only file wherever it mounted one. */
        bool is_mount_point = S_ISREG(own->st_mode) && !own->st_size && !(own->st_mode & S_IWUSR);
        bool is_shared = S_ISLNK(own->st_mode) &&
                         ctk_after(ctk_read_link(l->arena, own_path(l, path)), CTK_TO_USERS_HOME);
        if (!S_ISDIR(own->st_mode) && !S_ISCHR(own->st_mode) && !is_mount_point && !is_shared)
            CTK_PUSH(l->arena, *l->files, {path, CTK_LAYER_ADDED});
    } else {
        const char *target = ctk_read_link(l->arena, ctk_format(l->arena, "%s%s", l->root, path));
        bool is_same = target ? ctk_equal(target, ctk_read_link(l->arena, own_path(l, path)))
                              : S_ISDIR(own->st_mode) && S_ISDIR(original->st_mode);
        if (!is_same)
            CTK_PUSH(l->arena, *l->files, {path, CTK_LAYER_CHANGED});
    }
}

static bool list_part(const listing *l, ctk_error *err)
{
    ctk_files files = {0};
    if (ctk_is_directory(l->directory) && !ctk_walk(l->arena, l->directory, &files, err))
        return false;
    const char *replaced = NULL;
    CTK_EACH (file, files) {
        const char *path = ctk_format(l->arena, "%s/%s", l->inside, file->path);
        struct stat original;
        bool in_tree = lstat(ctk_format(l->arena, "%s%s", l->root, path), &original) == 0;
        list_file(l, path, &file->status, in_tree ? &original : NULL);
        if (!in_tree || !S_ISDIR(original.st_mode) ||
            (replaced && ctk_path_is_inside(path, replaced)) ||
            (S_ISDIR(file->status.st_mode) && !is_opaque(own_path(l, path))))
            continue;
        replaced = path;
        if (!list_hidden(l, path, err))
            return false;
    }
    return true;
}

bool ctk_shell_layer_list(ctk_arena *arena, const ctk_tree *tree, ctk_layer_files *files,
                          ctk_error *err)
{
    static const char *const parts[][2] = {
        {"upper", ""}, {"home", CTK_SHELL_HOME}, {"tmp", "/tmp"}};
    const char *layer = ctk_shell_layer_directory(arena, tree);
    const ctk_map configured = ctk_layer_configured_files(arena, layer);
    const ctk_strings unlisted = ctk_split(arena, unlisted_paths, " ");
    for (size_t i = 0; i < CTK_COUNT(parts); i++) {
        const listing l = {arena,
                           ctk_tree_path(arena, tree, CTK_SHELL_ROOT),
                           ctk_path_join(arena, layer, parts[i][0]),
                           parts[i][1],
                           files,
                           &configured,
                           unlisted};
        if (!list_part(&l, err))
            return false;
    }
    return true;
}

bool ctk_layer_empty(const char *layer, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings parts = CTK_ARGV(&arena, "configured", "written", "setup", "upper", "work", "lower",
                                 "home", "tmp", "boot");
    CTK_EACH (part, parts)
        if (!ctk_remove_all(ctk_path_join(&arena, layer, *part), err))
            return false;
    return true;
}

bool ctk_shell_layer_reset(ctk_arena *arena, const ctk_tree *tree, ctk_error *err)
{
    const char *layer = ctk_shell_layer_directory(arena, tree);
    CTK_SCOPED_FD lock = -1;
    if (!ctk_is_directory(layer))
        return true;
    if (!ctk_layer_take_lock(layer, &lock, err))
        return false;
    if (!ctk_layer_becomes_unused(lock)) {
        ctk_fail(err, CTK_FAILED, "a shell of %s is still running", tree->root);
        return ctk_remedy(err,
                          "leave it, stop the programs that were started in it, and try again");
    }
    return ctk_layer_empty(layer, err);
}

bool ctk_shell_prune_layers(ctk_arena *arena, const ctk_prune_options *options,
                            ctk_prune_report *report, ctk_error *err)
{
    *report = (ctk_prune_report){0};
    const ctk_cache_items layers = ctk_shell_layers(arena);
    CTK_EACH (layer, layers) {
        CTK_SCOPED_FD lock = -1;
        const bool is_due =
            ctk_equal(layer->kind, CTK_ORPHANED_LAYER) &&
            (!options->max_age || difftime(time(NULL), layer->used) >= (double)options->max_age);
        if (is_due && !ctk_layer_take_lock(layer->path, &lock, err))
            return false;
        if (is_due && ctk_layer_becomes_unused(lock)) {
            if (!options->dry_run &&
                !(ctk_layer_empty(layer->path, err) && ctk_remove_all(layer->path, err)))
                return false;
            CTK_PUSH(arena, report->removed, *layer);
            continue;
        }
        if (is_due)
            CTK_PUSH(arena, report->in_use, *layer);
        report->size_left += layer->size;
    }
    return true;
}
