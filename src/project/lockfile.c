/* The project's lockfile, which is committed and so must mean the same in every clone. */
#include "ctk/base/fs.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/tree/tree.h"
#include "steps.h"

bool ctk_project_read_lock(ctk_arena *arena, const ctk_project *project, ctk_lock *lock,
                           ctk_error *err)
{
    struct stat status;
    *lock = (ctk_lock){0};
    /* `ctk-sysroot lock >ctk-sysroot.lock` empties it first. */
    if (stat(project->lock_file, &status) != 0 || status.st_size == 0)
        return true;
    if (!ctk_lock_load(arena, project->lock_file, lock, err))
        return ctk_remedy(err, "restore the file, or lock the newest versions again with "
                               "`ctk-sysroot --refresh`");
    if (lock->targets.count == 1 || lock->request_base || project->boards.count > 1)
        return true;
    ctk_fail(err, CTK_USAGE, "%s has several targets, so it is not the lockfile of %s",
             project->lock_file, project->file);
    return ctk_remedy(err, "rename it, and use it with --lock");
}

const char *ctk_project_lock_text(ctk_arena *arena, const ctk_project *project,
                                  const ctk_lock *lock)
{
    ctk_lock portable = *lock;
    portable.sources = (ctk_sources){0};
    CTK_EACH (source, lock->sources) {
        ctk_source own = *source;
        if (lock->request && project->directory[1] &&
            ctk_path_is_inside(own.location, project->directory))
            own.location = ctk_format(arena, ".%s", own.location + strlen(project->directory));
        CTK_PUSH(arena, portable.sources, own);
    }
    return ctk_lock_text(arena, &portable);
}

/* The host decides which of the shell's programs are the target's own builds. */
static ctk_lock shared_part(ctk_arena *arena, const ctk_lock *lock, const ctk_lock *other_lock)
{
    ctk_lock part = {0};
    CTK_EACH (target, lock->targets) {
        const ctk_target *other = ctk_lock_target(other_lock, target->directory, NULL);
        ctk_target shared = *target;
        shared.host = "any";
        shared.archives = (ctk_archives){0};
        CTK_EACH (archive, target->archives)
            if (other && ctk_equal(archive->role, "target") &&
                (!ctk_equal(archive->component, CTK_SHELL_COMPONENT) ||
                 ctk_archive_named(other->archives, archive->name, archive->layout)))
                CTK_PUSH(arena, shared.archives, *archive);
        CTK_PUSH(arena, part.targets, shared);
    }
    return part;
}

ctk_strings ctk_project_differences(ctk_arena *arena, const ctk_lock *locked, const ctk_lock *other)
{
    if (!locked->targets.count ||
        ctk_equal(locked->targets.items->host, other->targets.items->host))
        return ctk_lock_differences(arena, locked, other);
    const ctk_lock left = shared_part(arena, locked, other);
    const ctk_lock right = shared_part(arena, other, locked);
    return ctk_lock_differences(arena, &left, &right);
}

bool ctk_project_is_up_to_date(const ctk_project *project, const ctk_project_board *board)
{
    CTK_SCOPED_ARENA(arena);
    ctk_lock locked;
    ctk_lock made;
    ctk_error unreadable;
    if (!ctk_project_read_lock(&arena, project, &locked, &unreadable) ||
        !ctk_equal(locked.request, project->request) ||
        !ctk_lock_load(&arena, ctk_path_join(&arena, board->tree, CTK_LOCK_FILE), &made,
                       &unreadable))
        return false;
    const ctk_target *target = ctk_lock_target(&locked, board->directory, NULL);
    if (!target)
        return false;
    const ctk_lock own = ctk_lock_of_target(&arena, &locked, target);
    return !ctk_project_differences(&arena, &own, &made).count;
}
