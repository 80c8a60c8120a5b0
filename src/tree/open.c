#include "ctk/base/fs.h"
#include "ctk/tree/tree.h"

bool ctk_is_tree(const char *path)
{
    CTK_SCOPED_ARENA(arena);
    return *path && (ctk_is_file(ctk_path_join(&arena, path, CTK_RECORD_FILE)) ||
                     ctk_is_file(ctk_path_join(&arena, path, "share/ctk-sysroot/tree.sh")));
}

static bool fail_no_tree(ctk_arena *arena, const char *path, ctk_error *err)
{
    ctk_strings names = ctk_optional_names(arena, path);
    ctk_strings trees = {0};
    CTK_EACH (name, names) {
        const char *child = ctk_path_join(arena, path, *name);
        if (ctk_is_tree(child))
            CTK_PUSH(arena, trees, child);
    }
    const bool has_lock = ctk_is_file(ctk_path_join(arena, path, CTK_LOCK_FILE));
    if (ctk_is_directory(path))
        ctk_fail(err, CTK_USAGE, "%s is not a tree: it has no %s", path,
                 has_lock ? CTK_RECORD_FILE : CTK_LOCK_FILE);
    else
        ctk_fail(err, CTK_USAGE, "%s is not a tree: there is no such directory", path);
    if (trees.count)
        return ctk_remedy(err, "name one of the trees in it: %s", ctk_join(arena, trees, ", "));
    return ctk_remedy(err, "name a directory that `ctk-sysroot assemble` made");
}

bool ctk_tree_open(ctk_arena *arena, const char *path, ctk_tree *tree, ctk_error *err)
{
    const char *lock = ctk_path_join(arena, path, CTK_LOCK_FILE);
    if (!ctk_is_tree(path) || !ctk_is_file(lock))
        return fail_no_tree(arena, path, err);
    if (!ctk_lock_load(arena, lock, &tree->lock, err))
        return false;
    if (tree->lock.targets.count != 1)
        return ctk_fail(err, CTK_USAGE, "%s is not a tree: its lockfile has several targets", path);
    tree->root = ctk_absolute_path(arena, path);
    tree->target = tree->lock.targets.items;
    return true;
}

const char *ctk_tree_path(ctk_arena *arena, const ctk_tree *tree, const char *path)
{
    return ctk_path_join(arena, tree->root, path);
}

ctk_strings ctk_tree_system_directories(ctk_arena *arena, const ctk_tree *tree)
{
    const char *conf = ctk_tree_path(arena, tree, CTK_SYSROOT "/etc/ld.so.conf");
    ctk_strings directories = ctk_split(arena, ctk_optional_text(arena, conf), "\n");
    CTK_EACH (directory, directories)
        *directory = ctk_path_join(arena, CTK_SYSROOT, ctk_path_normal(arena, *directory, NULL));
    return directories;
}

ctk_strings ctk_tree_prefix_directories(ctk_arena *arena, const ctk_tree *tree)
{
    ctk_strings all = ctk_tree_system_directories(arena, tree), own = {0};
    CTK_EACH (directory, all) {
        const char *on_board = *directory + strlen(CTK_SYSROOT);
        if (ctk_target_prefix_of(tree->target, on_board))
            CTK_PUSH(arena, own, on_board);
    }
    return own;
}
