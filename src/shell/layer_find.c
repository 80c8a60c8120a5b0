/* Which layer is a tree's, and which layers have lost their tree. */
#include "layer.h"

#include "ctk/base/log.h"
#include "ctk/tree/identity.h"
#include "ctk/tree/record.h"

#include <pwd.h>
#include <stdlib.h>

const char *ctk_layer_path(const ctk_entry *entry, const char *name)
{
    return ctk_path_join(entry->arena, entry->layer, name);
}

static const char *assembly_of(ctk_arena *arena, const char *root)
{
    struct stat shell = {0};
    stat(ctk_path_join(arena, root, CTK_SHELL_ROOT), &shell);
    return ctk_format(arena, "%ju-%jd.%ld", (uintmax_t)shell.st_ino, (intmax_t)shell.st_ctime,
                      shell.st_ctim.tv_nsec);
}

ctk_layer_record ctk_layer_record_of(ctk_arena *arena, const ctk_tree *tree)
{
    const ctk_target *target = tree->target;
    return (ctk_layer_record){
        assembly_of(arena, tree->root),
        ctk_format(arena, "%s with CUDA %s on %s", target->os, target->cuda, target->arch),
        tree->root,
        ctk_tree_identity(arena, tree->root, NULL),
    };
}

ctk_layer_record ctk_layer_read_record(ctk_arena *arena, const char *layer)
{
    const char *text = ctk_optional_text(arena, ctk_path_join(arena, layer, "tree"));
    const ctk_strings lines = ctk_split(arena, text, "\n");
    if (lines.count < 3)
        return (ctk_layer_record){0};
    return (ctk_layer_record){lines.items[0], lines.items[1],
                              ctk_replace(arena, lines.items[2], "\\012", "\n"),
                              lines.count > 3 ? lines.items[3] : NULL};
}

bool ctk_layer_write_record(const char *layer, ctk_layer_record record, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *text = ctk_format(&arena, "%s\n%s\n%s\n%s\n", record.assembly, record.system,
                                  ctk_replace(&arena, record.path, "\n", "\\012"),
                                  record.identity ? record.identity : "");
    /* Its link count shows that a tree still exists, wherever it was moved to. */
    if (linkat(AT_FDCWD, ctk_path_join(&arena, record.path, CTK_IDENTITY_LINK), AT_FDCWD,
               ctk_path_join(&arena, layer, "identity"), 0) != 0)
        ctk_debug("%s gets no new link to its tree", layer);
    return ctk_write_file(ctk_path_join(&arena, layer, "tree"), ctk_bytes_of(text), 0644, err);
}

const char *ctk_shell_home(void)
{
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home == '/' ? NULL : getpwuid(getuid());
    return user ? user->pw_dir : home && *home == '/' ? home : "/";
}

const char *ctk_shell_layers_directory(ctk_arena *arena)
{
    const char *data = getenv("XDG_DATA_HOME");
    if (!data || *data != '/')
        data = ctk_path_join(arena, ctk_shell_home(), ".local/share");
    return ctk_path_join(arena, data, "ctk-sysroot/layers");
}

static ctk_strings all_layers(ctk_arena *arena)
{
    const char *parent = ctk_shell_layers_directory(arena);
    ctk_strings layers = ctk_optional_names(arena, parent);
    CTK_EACH (layer, layers)
        *layer = ctk_path_join(arena, parent, *layer);
    return layers;
}

/* Is the tree at the recorded path still the layer's? 0.1.0 recorded no identity and kept none, so
 * there only a tree that a later release made from nothing is known to be another. */
static bool is_at_recorded_path(ctk_arena *arena, const char *layer, ctk_layer_record record)
{
    struct timespec born;
    struct stat written;
    ctk_record files;
    ctk_error unreadable;
    const char *identity = record.path ? ctk_tree_identity(arena, record.path, &born) : NULL;
    if (!identity || record.identity)
        return identity && ctk_equal(identity, record.identity);
    return stat(ctk_path_join(arena, layer, "tree"), &written) != 0 ||
           born.tv_sec < written.st_mtime ||
           (born.tv_sec == written.st_mtime && born.tv_nsec <= written.st_mtim.tv_nsec) ||
           !ctk_record_load(arena, record.path, &files, &unreadable) ||
           ctk_starts_with(files.tool, "0.1.0");
}

const char *ctk_shell_layer_directory(ctk_arena *arena, const ctk_tree *tree)
{
    const ctk_layer_record now = ctk_layer_record_of(arena, tree);
    const ctk_strings layers = all_layers(arena);
    /* A copy that was made of hard links has the identity of its original. */
    CTK_EACH (layer, layers) {
        const ctk_layer_record was = ctk_layer_read_record(arena, *layer);
        if (was.identity
                ? ctk_equal(was.identity, now.identity) &&
                      (ctk_equal(was.path, now.path) || !is_at_recorded_path(arena, *layer, was))
                : ctk_equal(was.assembly, now.assembly))
            return *layer;
    }
    CTK_EACH (layer, layers) {
        const ctk_layer_record was = ctk_layer_read_record(arena, *layer);
        if (ctk_equal(was.path, now.path) && is_at_recorded_path(arena, *layer, was))
            return *layer;
    }
    const ctk_digest digest = ctk_hash_bytes(
        ctk_bytes_of(ctk_format(arena, "%s\n%s", now.path, now.identity ? now.identity : "")));
    return ctk_format(arena, "%s/%.40s-%.12s", ctk_shell_layers_directory(arena),
                      ctk_path_name(tree->root), digest.hex);
}

bool ctk_shell_current_layer(ctk_arena *arena, const ctk_tree *tree, const char **upper,
                             ctk_error *err)
{
    const char *layer = ctk_shell_layer_directory(arena, tree);
    *upper = ctk_path_join(arena, layer, "upper");
    if (ctk_is_directory(*upper) &&
        ctk_equal(ctk_layer_read_record(arena, layer).assembly, assembly_of(arena, tree->root)))
        return true;
    ctk_fail(err, CTK_FAILED, "the layer of %s is empty, or older than the tree", tree->root);
    return ctk_remedy(err, "enter the shell once, as with `ctk-sysroot shell -- true`");
}

void ctk_layer_note_earlier(const ctk_entry *entry)
{
    const ctk_strings layers = all_layers(entry->arena);
    CTK_EACH (layer, layers)
        if (ctk_equal(ctk_layer_read_record(entry->arena, *layer).path, entry->tree->root))
            ctk_note("this tree is new, so its layer is empty; that of an earlier tree at this "
                     "path is kept in %s",
                     *layer);
}

ctk_cache_items ctk_shell_layers(ctk_arena *arena)
{
    ctk_cache_items items = {0};
    const ctk_strings layers = all_layers(arena);
    CTK_EACH (layer, layers) {
        CTK_SCOPED_ARENA(scratch);
        const ctk_layer_record was = ctk_layer_read_record(arena, *layer);
        if (!was.path)
            continue;
        struct stat link;
        const bool has_tree =
            (lstat(ctk_path_join(arena, *layer, "identity"), &link) == 0 && link.st_nlink > 1) ||
            is_at_recorded_path(&scratch, *layer, was);
        ctk_cache_item item = {has_tree ? "layer" : CTK_ORPHANED_LAYER, was.path, *layer, 0, 0};
        ctk_files files;
        ctk_error unreadable;
        ctk_strings parts = ctk_split(&scratch, "upper lower home tmp", " ");
        CTK_EACH (part, parts) {
            ctk_walk(&scratch, ctk_path_join(&scratch, *layer, *part), &files, &unreadable);
            CTK_EACH (file, files)
                item.size += S_ISREG(file->status.st_mode) ? (uint64_t)file->status.st_size : 0;
        }
        struct stat used;
        if (stat(ctk_path_join(arena, *layer, "boot"), &used) == 0 ||
            stat(ctk_path_join(arena, *layer, "tree"), &used) == 0)
            item.used = used.st_mtime;
        CTK_PUSH(arena, items, item);
    }
    return items;
}
