/* What was installed in the shell, as the top layers of its image. The user's own files and this
 * machine's settings stay out. */
#include "internal.h"

#include "ctk/shell/enter.h"

static const char left_out[] =
    "home/* root/* tmp/* run/* var/tmp/* var/log/*[!/] var/cache/*[!/] "
    "var/backups/* var/lib/apt/lists/*[!/] */__pycache__/* etc/localtime etc/passwd- etc/group-";

/* bubblewrap leaves a directory, or an empty read-only file, wherever it mounted something. */
static bool is_installed(const ctk_file *file)
{
    const mode_t mode = file->status.st_mode;
    if (S_ISDIR(mode))
        return ctk_path_is_inside(file->path, "usr") || ctk_path_is_inside(file->path, "etc") ||
               ctk_path_is_inside(file->path, "var");
    return S_ISLNK(mode) || (S_ISREG(mode) && (file->status.st_size || mode & S_IWUSR));
}

static void drop_removed(ctk_arena *arena, ctk_image_contents *contents, ctk_layer_files changes)
{
    ctk_map removed = {0};
    CTK_EACH (change, changes)
        if (change->kind == CTK_LAYER_REMOVED)
            ctk_map_put(arena, &removed, change->path + 1, change);
    CTK_EACH (layer, contents->layers) {
        size_t kept = 0;
        CTK_EACH (entry, layer->entries)
            if (!ctk_equal(layer->prefix, "/") ||
                !ctk_map_get(&removed, ctk_path_normal(arena, entry->path, NULL)))
                layer->entries.items[kept++] = *entry;
        layer->entries.count = kept;
    }
}

bool ctk_image_add_installed(ctk_arena *arena, const ctk_tree *tree, ctk_image_contents *contents,
                             ctk_error *err)
{
    const ctk_strings patterns = ctk_split(arena, left_out, " ");
    ctk_layer installed = {.name = "installed in the shell", .prefix = "/"};
    ctk_layer settings = {.name = "accounts and certificates", .prefix = "/"};
    ctk_layer_files changes = {0};
    ctk_files files;
    if (!ctk_shell_current_layer(arena, tree, &installed.source, err) ||
        !ctk_shell_layer_list(arena, tree, &changes, err) ||
        !ctk_temporary_directory(arena, &settings.source, err) ||
        !ctk_walk(arena, installed.source, &files, err))
        return false;
    drop_removed(arena, contents, changes);
    CTK_EACH (file, files) {
        const mode_t mode = file->status.st_mode;
        const char *path = ctk_format(arena, "%s%s", file->path, S_ISDIR(mode) ? "/" : "");
        if (!is_installed(file) || ctk_strings_match(patterns, path))
            continue;
        const char *text = ctk_shell_without_host_settings(arena, installed.source, path);
        const char *copy = text ? ctk_path_join(arena, settings.source, path) : NULL;
        if ((text && !(ctk_make_directories(ctk_path_parent(arena, copy), err) &&
                       ctk_write_file(copy, ctk_bytes_of(text), 0644, err))) ||
            !ctk_layer_add_file(arena, text ? &settings : &installed, path, mode, err))
            return false;
    }
    CTK_PUSH(arena, contents->layers, installed);
    CTK_PUSH(arena, contents->layers, settings);
    return true;
}
