#include "ctk/tree/tree.h"

#include "ctk/base/output_file.h"
#include "ctk/tree/record.h"

/* Where the record cannot be read, any file may be the tree's. */
static bool tree_owns(ctk_arena *arena, const char *root, const char *file)
{
    const char *path = ctk_path_relative(arena, root, file);
    ctk_record record;
    ctk_error unreadable;
    return ctk_equal(path, CTK_RECORD_FILE) ||
           !ctk_record_load(arena, root, &record, &unreadable) || ctk_record_find(&record, path);
}

static bool check_not_in_tree(ctk_arena *arena, const char *output, ctk_error *err)
{
    if (!ctk_is_file(output))
        return true;
    const char *file = ctk_absolute_path(arena, output);
    for (const char *root = file; root[1];) {
        root = ctk_path_parent(arena, root);
        if (ctk_is_tree(root) && tree_owns(arena, root, file)) {
            ctk_fail(err, CTK_USAGE, "the output %s is one of the files of the tree %s", output,
                     root);
            return ctk_remedy(err, "write the output somewhere else");
        }
    }
    return true;
}

bool ctk_check_output(const char *output, const ctk_tree *tree, ctk_strings inputs, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (!output || ctk_equal(output, "-"))
        return true;
    if (!check_not_in_tree(&arena, output, err) || !ctk_check_not_input(output, inputs, err))
        return false;
    return !tree || ctk_check_not_input(output,
                                        CTK_ARGV(&arena, ctk_tree_path(&arena, tree, CTK_LOCK_FILE),
                                                 ctk_tree_path(&arena, tree, CTK_RECORD_FILE)),
                                        err);
}
