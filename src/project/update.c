/* A request that comes from a project file: when its lockfile is written. */
#include "ctk/base/log.h"
#include "ctk/base/output_file.h"
#include "ctk/tree/tree.h"
#include "steps.h"

static bool stage_file(ctk_arena *arena, const char *path, const char *text, ctk_tmpfile **file,
                       ctk_error *err)
{
    if (ctk_is_file(path) && access(path, W_OK) != 0)
        return ctk_fail_errno(err, "cannot write %s", path);
    return ctk_output_file_open(arena, path, file, err) &&
           ctk_write_all((*file)->fd, text, strlen(text), path, err) &&
           (fsync((*file)->fd) == 0 || ctk_fail_errno(err, "cannot write %s", path));
}

static bool check_locked(const ctk_task *task, ctk_error *err)
{
    ctk_arena *arena = task->arena;
    const ctk_project *project = task->project;
    const ctk_strings differences = ctk_project_differences(arena, &task->locked, &task->lock);
    if (!differences.count)
        return true;
    if (task->locked.targets.count)
        ctk_fail(err, CTK_FAILED, "%s does not match %s: %s", project->lock_file, project->file,
                 differences.items[0]);
    else
        ctk_fail(err, CTK_FAILED, "there is no %s", project->lock_file);
    return ctk_remedy(err, "run `ctk-sysroot` without --locked, and commit the lockfile");
}

/* A colleague on another kind of host gets the same versions, and leaves the lockfile alone. */
static bool lockfile_changes(const ctk_task *task)
{
    ctk_arena *arena = task->arena;
    if (!task->locked.targets.count)
        return true;
    if (!task->options.refresh &&
        !ctk_equal(task->locked.targets.items->host, task->specs.items->host) &&
        !task->options.request.host && ctk_equal(task->locked.request, task->lock.request))
        return ctk_project_differences(arena, &task->locked, &task->lock).count;
    return !ctk_equal(ctk_lock_checksum(arena, &task->locked),
                      ctk_lock_checksum(arena, &task->lock));
}

/* A download is long enough for an editor or git to write the file. */
static bool check_not_edited(const ctk_task *task, ctk_error *err)
{
    const ctk_project *project = task->project;
    ctk_project now;
    if (ctk_project_open(task->arena, project->directory, &now, err) &&
        ctk_equal(now.text.data, task->unedited.data))
        return true;
    ctk_fail(err, CTK_FAILED, "%s changed while `%s` ran, so only the tree was updated",
             project->file, task->options.command);
    return ctk_remedy(err,
                      "run the command again, or `ctk-sysroot` to make the tree match that file");
}

bool ctk_project_update(ctk_task *task, const ctk_lock *trees, ctk_made_trees *made, ctk_error *err)
{
    ctk_arena *arena = task->arena;
    const ctk_project *project = task->project;
    if (task->options.locked && !check_locked(task, err))
        return false;
    task->lockfile_written = !task->overridden && !task->options.locked && lockfile_changes(task);
    /* The files are written before the trees are made, and get their names afterwards. */
    ctk_tmpfile *file = NULL;
    ctk_tmpfile *lockfile = NULL;
    if (task->edited && !stage_file(arena, project->file, project->text.data, &file, err))
        return false;
    if (task->lockfile_written &&
        !stage_file(arena, project->lock_file, ctk_project_lock_text(arena, project, &task->lock),
                    &lockfile, err))
        return false;
    if (!ctk_assemble(arena, task->catalog.store, trees, "", task->options.force, made, err))
        return false;
    if (file && (!check_not_edited(task, err) || !ctk_output_file_publish(arena, file, err)))
        return false;
    if (lockfile && !ctk_output_file_publish(arena, lockfile, err))
        return false;
    ctk_task_remember_local_files(task);
    CTK_EACH (tree, *made) {
        const char *ignore = ctk_path_join(arena, tree->path, CTK_IGNORE_FILE);
        if (ctk_path_is_inside(ctk_absolute_path(arena, tree->path), project->directory) &&
            !ctk_is_file(ignore) &&
            !ctk_write_file(ignore, ctk_bytes_of(CTK_IGNORE_TEXT), 0644, err))
            ctk_warn("git will not ignore the tree: %s", err->cause);
    }
    return true;
}
