/* Saves the files that were edited by hand, before their tree is replaced. */
#include "ctk/assemble/assemble.h"
#include "ctk/base/log.h"

/* Each replacement gets a number of its own, so that no earlier copy is overwritten. */
static bool make_numbered(ctk_arena *arena, const char *parent, const char **directory,
                          ctk_error *err)
{
    if (!ctk_make_directories(parent, err))
        return false;
    for (unsigned number = 1;; number++) {
        *directory = ctk_format(arena, "%s/%u", parent, number);
        if (mkdir(*directory, 0700) == 0)
            return true;
        if (errno != EEXIST)
            return ctk_fail_errno(err, "cannot make the directory %s", *directory);
    }
}

static bool save(ctk_arena *arena, const char *root, const ctk_file *file, const char *directory,
                 ctk_error *err)
{
    const char *from = ctk_path_join(arena, root, file->path);
    const char *to = ctk_path_join(arena, directory, file->path);
    const char *target = ctk_read_link(arena, from);
    if (!ctk_make_directories(ctk_path_parent(arena, to), err))
        return false;
    if (target && symlink(target, to) != 0)
        return ctk_fail_errno(err, "cannot make the symlink %s", to);
    if (!target && !ctk_copy_file(from, to, file->status.st_mode & ACCESSPERMS, err))
        return false;
    ctk_warn("%s was edited, and is replaced; the edited copy is kept as %s", from, to);
    return true;
}

bool ctk_tree_save_edits(const ctk_stage *stage, const ctk_old_tree *old, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *directory = NULL;
    CTK_EACH (file, old->edited)
        if (!(directory || make_numbered(&arena, stage->edited, &directory, err)) ||
            !save(&arena, stage->destination, file, directory, err))
            return ctk_context(err, "cannot save the edited files of %s", stage->destination);
    return true;
}
