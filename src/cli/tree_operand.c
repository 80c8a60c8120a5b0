/* The only code that decides which tree a command works on. */
#include "cli.h"
#include "ctk/base/fs.h"
#include "ctk/base/names.h"
#include "ctk/base/output_file.h"
#include "ctk/base/process.h"

/* With several boards the name comes first, or `check NAME build/app` would silently use the
 * default board whenever a directory has that name too. */
static bool names_board(ctk_arena *arena, const char *word)
{
    const char *directory = ctk_project_find(arena);
    ctk_project project;
    ctk_error reported_later;
    return directory && ctk_project_open(arena, directory, &project, &reported_later) &&
           ctk_project_board_named(&project, word) &&
           (project.boards.count > 1 ||
            (access(word, F_OK) != 0 && !ctk_find_program(arena, word)));
}

bool ctk_cli_names_tree(const ctk_invocation *call, const char *word, bool after_dashes)
{
    if (ctk_is_tree(word) || (!after_dashes && names_board(call->arena, word)))
        return true;
    if (!(call->command->takes & CTK_TAKES_PROGRAM))
        return call->command->max_operands == 0 ||
               (!ctk_is_file(word) && !ctk_project_find(call->arena));
    /* A word that is no program is taken for a mistyped tree, and is never run. */
    return !after_dashes && !ctk_is_file(word) && !ctk_find_program(call->arena, word);
}

/* The project is released with the arena, before the command starts. */
static bool make_tree(const ctk_invocation *call, const ctk_project_board *board, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_task task;
    ctk_made_trees made = {0};
    ctk_task_options options = {.request.overrides = ctk_json_new_object(&arena),
                                .store = call->sources,
                                .board = board->name};
    ctk_note("making %s, as `ctk-sysroot assemble %s` does", board->tree, board->name);
    if (!ctk_task_open(&arena, options, &task, err) || !ctk_task_assemble(&task, &made, err))
        return false;
    if (task.lockfile_written)
        ctk_note("wrote %s; commit it with %s", task.project->lock_file, task.project->file);
    return true;
}

/* NAME is a board's, or NULL for the default. A missing tree is made for a board that was named,
 * and for the shell, so that one command is enough in a fresh clone. */
static bool use_project(ctk_invocation *call, const char *directory, const char *name,
                        ctk_error *err)
{
    ctk_project project;
    if (!ctk_project_open(call->arena, directory, &project, err))
        return false;
    const ctk_project_board *board =
        name ? ctk_project_board_named(&project, name) : project.boards.items;
    if (!board)
        return ctk_fail_unknown(err, "board or tree", name,
                                ctk_project_board_names(call->arena, &project));
    const bool may_make = name || (!call->tree_path && ctk_equal(call->command->name, "shell"));
    if (!ctk_is_tree(board->tree) && !may_make) {
        ctk_fail(err, CTK_USAGE, "the tree of %s, %s, has not been made yet", project.file,
                 board->tree);
        return ctk_remedy(err, "run `ctk-sysroot` in the project");
    }
    if (!ctk_is_tree(board->tree) && !make_tree(call, board, err))
        return false;
    if (!ctk_project_is_up_to_date(&project, board))
        ctk_warn("%s is out of date with %s and its lockfile; run `ctk-sysroot` to update it",
                 board->tree, project.file);
    call->tree_path = board->tree;
    const char *output = ctk_cli_value(call, "output");
    return !output ||
           ctk_check_not_input(output, CTK_ARGV(call->arena, project.file, project.lock_file), err);
}

static bool choose_tree(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    if (call->tree_path && ctk_is_tree(call->tree_path))
        return true;
    const char *directory = ctk_project_find(arena);
    /* A bare word that can only be TREE is taken for a mistyped board. */
    if (call->tree_path && directory &&
        (names_board(arena, call->tree_path) ||
         (!(call->command->takes & CTK_TAKES_PROGRAM) && !strchr(call->tree_path, '/') &&
          access(call->tree_path, F_OK) != 0)))
        return use_project(call, directory, call->tree_path, err);
    if (call->tree_path && ctk_is_file(ctk_path_join(arena, call->tree_path, CTK_PROJECT_FILE)))
        return use_project(call, ctk_absolute_path(arena, call->tree_path), NULL, err);
    /* The shell has commands that this machine lacks. */
    if (call->tree_path && directory && (call->command->takes & CTK_PROGRAM_IS_OPTIONAL) &&
        !ctk_is_directory(call->tree_path)) {
        ctk_fail(err, CTK_USAGE, "%s is not a tree", call->tree_path);
        return ctk_remedy(err, "if it is a command, put -- before it");
    }
    if (call->tree_path)
        return true;
    if (directory)
        return use_project(call, directory, NULL, err);
    const ctk_strings words = call->operands.count ? call->operands : call->program;
    ctk_fail(err, CTK_USAGE, "`%s` needs more arguments: %s, and there is no %s here or above",
             call->command->name,
             words.count ? ctk_format(arena, "%s is not a tree", words.items[0])
                         : "TREE is missing",
             CTK_PROJECT_FILE);
    return ctk_remedy(err,
                      "name a tree, or start a project with `ctk-sysroot init`; usage: "
                      "ctk-sysroot %s %s",
                      call->command->name, call->command->usage);
}

bool ctk_cli_open_tree(ctk_invocation *call, ctk_error *err)
{
    return choose_tree(call, err) && ctk_tree_open(call->arena, call->tree_path, &call->tree, err);
}
