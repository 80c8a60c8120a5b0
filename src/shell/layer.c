/* Opening the layer for an entry, and bringing it up to date with its tree. */
#include "layer.h"

#include "ctk/base/fs.h"
#include "ctk/base/log.h"

static bool copy_file(const char *from, const char *to, const struct stat *status, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const struct timespec times[] = {status->st_mtim, status->st_mtim};
    if (S_ISDIR(status->st_mode))
        return ctk_make_directories(to, err);
    if (S_ISREG(status->st_mode) && !ctk_copy_file(from, to, status->st_mode & 0777, err))
        return false;
    return ((!S_ISLNK(status->st_mode) || symlink(ctk_read_link(&arena, from), to) == 0) &&
            utimensat(AT_FDCWD, to, times, AT_SYMLINK_NOFOLLOW) == 0) ||
           ctk_fail_file(err, "write", to);
}

/* overlayfs cannot copy up what belongs to a user from outside the namespace, and dpkg links each
 * file that it replaces. CUDA's files are most of the size, and no package replaces them. */
static bool copy_foreign_root(const ctk_entry *entry, ctk_error *err)
{
    ctk_arena *arena = entry->arena;
    const char *lower = ctk_layer_path(entry, "lower");
    struct stat root;
    ctk_files files;
    if (!ctk_remove_all(lower, err))
        return false;
    if (stat(entry->locked_root, &root) != 0 || getuid() == 0 ||
        (root.st_uid == getuid() && root.st_gid == getgid()))
        return true;
    ctk_info("Copying the shell's root into the layer, since another user or group owns the tree");
    if (!ctk_walk(arena, entry->locked_root, &files, err) || !ctk_make_directories(lower, err))
        return false;
    CTK_EACH (file, files)
        if (!(S_ISREG(file->status.st_mode) && ctk_starts_with(file->path, "usr/local/cuda")) &&
            !copy_file(ctk_path_join(arena, entry->locked_root, file->path),
                       ctk_path_join(arena, lower, file->path), &file->status, err))
            return false;
    return true;
}

/* Python judges bytecode by the time of its source, and every file of a tree has the same. */
static bool remove_bytecode(const ctk_entry *entry, ctk_error *err)
{
    const char *upper = ctk_layer_path(entry, "upper");
    ctk_files files;
    if (!ctk_walk(entry->arena, upper, &files, err))
        return false;
    CTK_EACH (file, files)
        if (ctk_equal(ctk_path_name(file->path), "__pycache__") &&
            !ctk_path_is_inside(file->path, "usr/local") &&
            !ctk_remove_all(ctk_path_join(entry->arena, upper, file->path), err))
            return false;
    return true;
}

static bool fail_untrusted(ctk_error *err)
{
    return ctk_remedy(err, "--list-layer shows its files; remove them with --reset-layer, or enter "
                           "once with --keep-layer to use them as they are");
}

static bool check_power_cut(const ctk_entry *entry, ctk_error *err)
{
    ctk_layer_files files = {0};
    if (entry->options->keep_layer || !ctk_layer_was_cut_off(entry))
        return true;
    if (!ctk_shell_layer_list(entry->arena, entry->tree, &files, err))
        return false;
    /* It holds only caches. */
    if (!files.count) {
        ctk_note("the machine stopped while this shell was open, so its caches are emptied");
        return ctk_layer_empty(entry->layer, err);
    }
    ctk_fail(err, CTK_FAILED,
             "the machine stopped while a shell of %s was open, so files in its layer may be empty "
             "or incomplete",
             entry->tree->root);
    return fail_untrusted(err);
}

/* It only chooses among the tree's files, as for gcc or python3, so it cannot be out of date. */
static bool is_alternative(const ctk_entry *entry, const char *path)
{
    const char *own = ctk_layer_path(entry, ctk_format(entry->arena, "upper%s", path));
    return ctk_after(ctk_read_link(entry->arena, own), "/etc/alternatives/") != NULL;
}

static bool check_old_files(const ctk_entry *entry, const char *before, const char *now,
                            ctk_error *err)
{
    ctk_layer_files files = {0};
    ctk_error unreadable;
    if (entry->options->keep_layer)
        return true;
    ctk_shell_layer_list(entry->arena, entry->tree, &files, &unreadable);
    CTK_EACH (file, files)
        if (!ctk_equal(before, now) && !ctk_path_is_inside(file->path, "/tmp") &&
            !ctk_ends_with(file->path, "_history")) {
            ctk_fail(err, CTK_FAILED,
                     "the shell's layer has files such as %s from when the tree was %s, and it is "
                     "now %s",
                     file->path, before, now);
            return fail_untrusted(err);
        }
    /* All that is there was configured for the other system. */
    if (!ctk_equal(before, now))
        return ctk_remove_all(ctk_layer_path(entry, "configured"), err) &&
               ctk_remove_all(ctk_layer_path(entry, "setup"), err) &&
               ctk_remove_all(ctk_layer_path(entry, "upper"), err) &&
               ctk_make_directories(ctk_layer_path(entry, "upper"), err);
    if (ctk_starts_with(ctk_optional_text(entry->arena, ctk_layer_path(entry, "inputs")),
                        ctk_shell_build_stamp(entry->arena, entry->tree->target)))
        return true;
    /* The packages' own state is merged with the tree's. */
    const ctk_map configured = ctk_layer_configured_files(entry->arena, entry->layer),
                  packaged = entry->is_pure ? ctk_layer_package_files(entry) : (ctk_map){0};
    CTK_EACH (file, files)
        if (file->kind != CTK_LAYER_ADDED && !ctk_map_get(&configured, file->path) &&
            !ctk_map_get(&packaged, file->path) && !is_alternative(entry, file->path) &&
            !(entry->is_pure && ctk_path_is_inside(file->path, "/var/lib/dpkg"))) {
            ctk_fail(
                err, CTK_FAILED,
                "the tree has changed, and changes made in the shell hide its files, such as %s",
                file->path);
            return fail_untrusted(err);
        }
    return true;
}

static bool follow_tree(ctk_entry *entry, bool was_emptied, ctk_error *err)
{
    const ctk_layer_record now = ctk_layer_record_of(entry->arena, entry->tree),
                           before = ctk_layer_read_record(entry->arena, entry->layer);
    entry->assembly = now.assembly;
    entry->is_new_tree = was_emptied || !ctk_equal(now.assembly, before.assembly);
    if (!entry->is_new_tree)
        return (ctk_equal(now.path, before.path) && ctk_equal(now.identity, before.identity)) ||
               ctk_layer_write_record(entry->layer, now, err);
    if (!ctk_layer_becomes_unused(entry->lock)) {
        ctk_fail(err, CTK_FAILED, "%s was changed while a shell of it was running", now.path);
        return ctk_remedy(
            err, "leave that shell, stop the programs that were started in it, and try again");
    }
    if (!before.system)
        ctk_layer_note_earlier(entry);
    return (!before.system || check_old_files(entry, before.system, now.system, err)) &&
           remove_bytecode(entry, err) && copy_foreign_root(entry, err) &&
           ctk_layer_write_record(entry->layer, now, err);
}

bool ctk_entry_open_layer(ctk_entry *entry, ctk_error *err)
{
    const char *layer = ctk_shell_layer_directory(entry->arena, entry->tree);
    if (!ctk_make_directories(layer, err)) {
        ctk_warn("%s; so nothing can be installed in this shell, and its $HOME and /tmp do not "
                 "last. Set XDG_DATA_HOME to a directory that you can write to.",
                 err->cause);
        return true;
    }
    entry->layer = layer;
    /* It holds a home directory. */
    chmod(layer, 0700);
    if (!ctk_layer_take_lock(layer, &entry->lock, err) || !check_power_cut(entry, err))
        return false;
    const bool was_emptied = !ctk_is_directory(ctk_layer_path(entry, "upper"));
    ctk_strings parts = CTK_ARGV(entry->arena, "upper", "work", "root", "home", "tmp");
    CTK_EACH (part, parts)
        if (!ctk_make_directories(ctk_layer_path(entry, *part), err))
            return false;
    return follow_tree(entry, was_emptied, err) && ctk_entry_keep_build_stamp(entry, err);
}
