/* assemble, and add and remove, which edit the project first. */
#include "cli.h"
#include "ctk/audit/verify.h"
#include "ctk/base/fs.h"

static void print_change(const cJSON *change)
{
    const char *name = ctk_json_string(change, "name"), *board = ctk_json_string(change, "board");
    const char *from = ctk_json_string(change, "from"), *to = ctk_json_string(change, "to");
    if (from && to)
        ctk_print("  ~ %s %s -> %s", name, from, to);
    else
        ctk_print("  %c %s %s", to ? '+' : '-', name, to ? to : from);
    ctk_print("%s%s%s\n", ctk_equal(ctk_json_string(change, "role"), "host") ? " (host)" : "",
              board ? " for " : "", board ? board : "");
}

/* How the new lock differs from the project's earlier one. */
static void report_project(const ctk_invocation *call, const ctk_task *task)
{
    const ctk_project *project = task->project;
    cJSON *changes = cJSON_AddArrayToObject(call->result, "changes");
    ctk_project_changes(task->arena, &task->locked, &task->lock, changes);
    if (task->edited)
        ctk_print("%s\n", task->edited);
    if (task->lockfile_written && task->locked.targets.count) {
        ctk_print("Updated %s%s\n", project->lock_file,
                  changes->child ? ":" : ", with the same archives");
        for (const cJSON *change = changes->child; change; change = change->next)
            print_change(change);
    } else if (task->lockfile_written) {
        ctk_print("Wrote %s; commit it with %s\n", project->lock_file, project->file);
    }
}

static void report_tree(const ctk_task *task, const ctk_made_tree *tree, cJSON *object)
{
    ctk_arena *arena = task->arena;
    const char *root = ctk_absolute_path(arena, tree->path);
    const char *toolchain_file = ctk_path_join(arena, root, "toolchain.cmake");
    ctk_json_add_string(object, "path", root);
    ctk_json_add_string(object, "profile", tree->target->name);
    ctk_json_add_string(object, "cuda", tree->target->cuda);
    ctk_json_add_string(object, "toolchain_file", toolchain_file);
    ctk_json_add_u64(object, "size", tree->size);
    ctk_json_add_u64(object, "files", tree->files);
    cJSON_AddBoolToObject(object, "up_to_date", tree->up_to_date);
    ctk_print("%s %s (%s in %zu files)\n  %s\n  with %s\n",
              tree->up_to_date ? "Already up to date:" : "Made", tree->path,
              ctk_human_size(arena, tree->size), tree->files,
              ctk_cli_describe_target(arena, tree->target),
              ctk_join(arena, tree->target->components, ", "));
    if (task->edited)
        return;
    ctk_print("Next, in your project:\n  cmake -S . -B build -DCMAKE_TOOLCHAIN_FILE=%s\n",
              ctk_quote_shell(arena, toolchain_file));
    if (ctk_strings_have(tree->target->components, "shell"))
        ctk_print("Or, to build as on the board:\n  ctk-sysroot shell %s\n",
                  task->project && ctk_equal(tree->path, task->project->boards.items->tree)
                      ? "-- COMMAND"
                      : ctk_quote_shell(arena, root));
}

static bool report(const ctk_invocation *call, const ctk_task *task, ctk_made_trees made,
                   ctk_error *err)
{
    CTK_EACH (tree, made) {
        if (!tree->up_to_date && !ctk_warn_of_gaps(call->arena, tree->path, tree->record, err))
            return false;
        ctk_tree_warn_of_path(ctk_absolute_path(call->arena, tree->path));
    }
    cJSON *trees = cJSON_AddArrayToObject(call->result, "trees");
    if (task->project && !task->overridden)
        report_project(call, task);
    CTK_EACH (tree, made)
        report_tree(task, tree, ctk_json_append_object(trees));
    if (!task->project || task->options.output || task->options.board)
        return true;
    CTK_EACH (board, task->project->boards)
        if (!ctk_is_tree(board->tree))
            ctk_print("The tree for %s is made when you first give that name as TREE, or by:\n  "
                      "ctk-sysroot assemble %s\n",
                      board->name, ctk_quote_shell(task->arena, board->name));
    return true;
}

static bool assemble(ctk_invocation *call, ctk_error *err)
{
    ctk_task task;
    ctk_made_trees made = {0};
    if (!ctk_cli_open_task(call, &task, err))
        return false;
    task.options.board = call->operands.count ? call->operands.items[0] : NULL;
    return ctk_task_assemble(&task, &made, err) && report(call, &task, made, err);
}

static bool edit(ctk_invocation *call, ctk_error *err)
{
    const ctk_task_options options = ctk_cli_task_options(call);
    const char *directory = ctk_project_find(call->arena);
    if (!directory) {
        ctk_fail(err, CTK_USAGE, "there is no %s here or above", CTK_PROJECT_FILE);
        return ctk_remedy(err, "start a project with `ctk-sysroot init`");
    }
    /* `deps --only packages` prints an empty list for a workspace that needs nothing. */
    if (!options.names.count && !options.request.overrides->child &&
        !ctk_cli_flag(call, "package")) {
        ctk_fail(err, CTK_USAGE, "`%s` needs a component or a package", options.command);
        return ctk_cli_show_usage(call, err);
    }
    ctk_task task;
    ctk_made_trees made = {0};
    return ctk_task_edit_parts(call->arena, options, directory, ctk_equal(options.command, "add"),
                               &task, &made, err) &&
           report(call, &task, made, err);
}

static const ctk_option options[] = {
    {"output", 'o', "TREE", "output directory (default: ./ctk-TARGET)", false},
    {"refresh", 0, NULL, "check the sources for updates, even if the tree is up to date", false},
    {"locked", 0, NULL, "in a project, fail if the lockfile would have to change", false},
    {"force", 0, NULL, "rebuild the tree, deleting any files that were added to it", false},
    {"copy", 0, NULL, "copy large files from the cache; never hard-link them", false},
    {0},
};

const ctk_command ctk_command_assemble = {
    .name = "assemble",
    .usage = "[REQUEST | BOARD] [-o TREE]",
    .summary = "download and assemble a cross toolkit",
    .takes = CTK_TAKES_REQUEST | CTK_TAKES_JSON | CTK_ONLY_REPORTS,
    .options = options,
    .max_operands = 1,
    .run = assemble,
};

static const ctk_option add_options[] = {
    {"with", 0, "LIST", "add components and their dependencies", true},
    {"with-optional", 0, "LIST", "like --with, but only warn if one is unavailable", true},
    {"package", 0, "LIST", "add OS packages to the target's sysroot", true},
    {0},
};

static const ctk_option remove_options[] = {
    {"with", 0, "LIST", "remove components, and what only they need", true},
    {"package", 0, "LIST", "remove OS packages, and what only they need", true},
    {0},
};

const ctk_command ctk_command_add = {
    .name = "add",
    .usage = "[NAME...] [--with LIST] [--package LIST]",
    .summary = "add components or packages to the project, its lockfile and its tree",
    .takes = CTK_TAKES_SOURCES | CTK_TAKES_JSON | CTK_ONLY_REPORTS,
    .options = add_options,
    .max_operands = CTK_ANY_NUMBER,
    .run = edit,
};

const ctk_command ctk_command_remove = {
    .name = "remove",
    .usage = "[NAME...] [--with LIST] [--package LIST]",
    .summary = "remove components or packages from the project, its lockfile and its tree",
    .takes = CTK_TAKES_SOURCES | CTK_TAKES_JSON | CTK_ONLY_REPORTS,
    .options = remove_options,
    .max_operands = CTK_ANY_NUMBER,
    .run = edit,
};
