/* Making a request's trees, unless they are up to date. */
#include "ctk/base/log.h"
#include "ctk/base/names.h"
#include "ctk/tree/tree.h"
#include "steps.h"

static const char *output_of(const ctk_task *task)
{
    const char *given = task->options.output;
    if (task->project)
        return ""; /* each board's tree has a whole path */
    size_t count = task->options.lock_file ? task->lock.targets.count : task->specs.count;
    if (given || count > 1)
        return given ? given : "ctk-trees";
    return ctk_format(task->arena, "ctk-%s",
                      task->options.lock_file ? task->lock.targets.items->kind
                                              : task->specs.items->profile.kind);
}

static const ctk_project_board *chosen_board(const ctk_task *task)
{
    const char *typed = task->options.board;
    return typed ? ctk_project_board_named(task->project, typed) : task->project->boards.items;
}

/* The other boards are not downloaded until they are used, so for one without a tree it is NULL. */
static const char *path_for(const ctk_task *task, const ctk_project_board *board)
{
    const ctk_task_options *options = &task->options;
    if (board == chosen_board(task))
        return options->output ? options->output : board->tree;
    const bool is_used = ctk_is_tree(board->tree) || ctk_stage_exists(board->tree);
    return is_used && !options->output && !options->board ? board->tree : NULL;
}

/* The part of the lock that gets trees. */
static ctk_lock trees_of(const ctk_task *task)
{
    ctk_lock trees = {.sources = task->lock.sources};
    if (!task->project)
        return task->lock;
    CTK_EACH (board, task->project->boards) {
        ctk_target target = *ctk_lock_target(&task->lock, board->directory, NULL);
        target.directory = path_for(task, board);
        if (target.directory)
            CTK_PUSH(task->arena, trees.targets, target);
    }
    return trees;
}

/* Before the plan, so that not even an index is fetched for a directory that cannot be used. */
static bool check_destinations(const ctk_task *task, ctk_error *err)
{
    for (size_t i = 0; i < task->specs.count; i++) {
        const char *path = task->project ? path_for(task, &task->project->boards.items[i])
                                         : ctk_tree_destination(task->arena, output_of(task),
                                                                task->specs.items[i].directory);
        /* What a killed run left is repaired first, and then checked. */
        if (path && (!ctk_stage_check(path, err) ||
                     (!ctk_stage_exists(path) && !ctk_tree_may_replace(path, err))))
            return false;
    }
    return true;
}

static void warn_if_dropped(ctk_arena *arena, const char *path, const char *what,
                            ctk_strings before, ctk_strings after)
{
    ctk_strings dropped = {0};
    CTK_EACH (name, before)
        if (!ctk_strings_have(after, *name))
            CTK_PUSH(arena, dropped, *name);
    if (dropped.count)
        ctk_warn("this request drops from %s the %s%s %s", path, what, dropped.count > 1 ? "s" : "",
                 ctk_join(arena, dropped, ", "));
}

static void warn_of_dropped(const ctk_target *target, const char *path)
{
    CTK_SCOPED_ARENA(arena);
    ctk_tree old;
    ctk_error unreadable;
    if (!ctk_is_tree(path) || !ctk_tree_open(&arena, path, &old, &unreadable))
        return;
    warn_if_dropped(&arena, path, "component", old.target->components, target->components);
    warn_if_dropped(&arena, path, "package", old.target->packages, target->packages);
}

/* For a file that the sources lack. */
static bool suggest_other_versions(const ctk_task *task, ctk_error *err)
{
    if (err->status != CTK_UNREACHABLE || task->options.lock_file)
        return false;
    const bool is_locked = task->locked.targets.count && !task->options.refresh;
    if (is_locked && err->absent)
        return ctk_remedy(err,
                          "if the source has dropped a version that %s names, lock the newest ones "
                          "with `ctk-sysroot --refresh`; or use a --mirror that has it",
                          task->project->lock_file);
    if (!is_locked && (err->absent || task->options.store.offline))
        return ctk_remedy(err,
                          "%s. A mirror or cache from an earlier version still works with the "
                          "lockfile of that time: add --lock FILE, such as TREE/" CTK_LOCK_FILE,
                          err->remedy);
    return false;
}

static bool make_trees(ctk_task *task, ctk_made_trees *made, ctk_error *err)
{
    const bool force = task->options.force;
    const char *output = output_of(task);
    const char *key = ctk_task_key(task);
    if (key && !force && !task->options.refresh && ctk_task_is_up_to_date(task, key, output, made))
        return true;
    if (!check_destinations(task, err) || !ctk_task_plan(task, err))
        return false;
    const ctk_lock trees = trees_of(task);
    CTK_EACH (target, trees.targets) {
        const char *path = ctk_tree_destination(task->arena, output, target->directory);
        if (!ctk_task_check_tree(task, path, err))
            return false;
        if (!task->locked.targets.count || task->overridden)
            warn_of_dropped(target, path);
    }
    if (task->project)
        return ctk_project_update(task, &trees, made, err);
    if (!ctk_assemble(task->arena, task->catalog.store, &trees, output, force, made, err))
        return false;
    if (key && !task->incomplete)
        ctk_store_remember(task->catalog.store, key, ctk_lock_text(task->arena, &task->lock));
    return true;
}

bool ctk_task_make_trees(ctk_task *task, ctk_made_trees *made, ctk_error *err)
{
    if (!make_trees(task, made, err))
        return suggest_other_versions(task, err);
    if (!task->project && !ctk_generate_for_all(&task->lock, output_of(task), err))
        return false;
    CTK_EACH (tree, *made)
        if (tree->up_to_date && task->options.store.copy && !ctk_tree_unshare(tree->path, err))
            return false;
    return true;
}

static bool check_board(const ctk_task *task, ctk_error *err)
{
    const char *typed = task->options.board;
    if (!typed || (task->project && chosen_board(task)))
        return true;
    if (task->project)
        return ctk_fail_unknown(err, "board", typed,
                                ctk_project_board_names(task->arena, task->project));
    ctk_fail(err, CTK_USAGE, "unexpected argument '%s'", typed);
    return ctk_remedy(
        err, "only a project has boards; name a profile with --profile, or the tree with -o");
}

bool ctk_task_assemble(ctk_task *task, ctk_made_trees *made, ctk_error *err)
{
    const ctk_project *project = task->project;
    if (task->options.locked && (!project || task->overridden || task->options.refresh)) {
        ctk_fail(err, CTK_USAGE, "--locked is for a project as its %s describes it",
                 CTK_PROJECT_FILE);
        return ctk_remedy(err, "run it in the project with no request and no --refresh, or use "
                               "--lock FILE");
    }
    if (project && task->overridden && !task->options.output) {
        ctk_fail(err, CTK_USAGE, "these options would make %s differ from %s",
                 project->boards.items->tree, project->file);
        return ctk_remedy(err, "use `ctk-sysroot add` or edit that file; or add -o DIR for a "
                               "separate tree");
    }
    /* The file is read again, since the run that this one waited for may have edited it. */
    if (project && (!ctk_project_acquire(task->arena, project->directory, err) ||
                    !ctk_task_open(task->arena, task->options, task, err)))
        return false;
    return check_board(task, err) && ctk_task_make_trees(task, made, err);
}
