#include "ctk/shell/layer_view.h"
#include "internal.h"

#include <ctype.h>
#include <stdlib.h>

/* An absolute path comes back under its last name. */
static bool check_copy_back(ctk_arena *arena, const ctk_run_request *request, ctk_error *err)
{
    ctk_map by_local_name = {0};
    CTK_EACH (path, request->copy_back) {
        bool leaves = false;
        const char *normal = ctk_path_normal(arena, *path, &leaves);
        if (!**path || leaves || (**path == '/' && !*normal))
            return ctk_fail(err, CTK_USAGE,
                            "--copy-back takes a path in the program's working directory, or an "
                            "absolute one, not '%s'",
                            *path);
        const char *name = ctk_copy_name(arena, *path);
        const char **other = ctk_map_get(&by_local_name, name);
        if (other && request->destination &&
            !ctk_equal(normal, ctk_path_normal(arena, *other, NULL))) {
            ctk_fail(err, CTK_USAGE, "--copy-back would write both %s and %s to %s", *other, *path,
                     name);
            return ctk_remedy(err, "fetch their directories instead");
        }
        ctk_map_put(arena, &by_local_name, name, path);
    }
    return true;
}

static bool check_request(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
                          ctk_error *err)
{
    const char *program = request->argv.items[0];
    if (!ctk_is_file(program)) {
        ctk_fail(err, CTK_USAGE, "there is no program at '%s'", program);
        return ctk_remedy(err, "give the path of a program that was built with the tree; "
                               "`ctk-sysroot exec` is for this machine's commands");
    }
    /* QEMU would fail on it with no message. */
    if (!request->destination && access(program, X_OK) != 0) {
        ctk_fail(err, CTK_USAGE, "'%s' is not executable", program);
        return ctk_remedy(err, "if it is a program, `chmod +x` it");
    }
    if (request->gdb && !ctk_is_target_binary(tree, program)) {
        ctk_fail(err, CTK_USAGE, "'%s' is not a program for %s, so gdb cannot debug it", program,
                 tree->target->arch);
        return ctk_remedy(err, "name the program itself, not a script that starts it");
    }
    CTK_EACH (setting, request->environment) {
        const char *name = ctk_copy_n(arena, *setting, strcspn(*setting, "="));
        if (!strchr(*setting, '=') || !ctk_is_word(name, "_") || isdigit((unsigned char)*name))
            return ctk_fail(err, CTK_USAGE, "--env takes NAME=VALUE, not '%s'", *setting);
    }
    CTK_EACH (directory, request->library_path)
        if (!ctk_is_directory(*directory))
            return ctk_fail(err, CTK_USAGE, "--library-path: there is no directory '%s'",
                            *directory);
    CTK_EACH (path, request->copies)
        if (!ctk_is_file(*path) && !ctk_is_directory(*path))
            return ctk_fail(err, CTK_USAGE, "--copy: there is no file or directory '%s'", *path);
    return check_copy_back(arena, request, err);
}

/* The runner searches this variable after --library-path. */
static bool add_layer(ctk_arena *arena, const ctk_tree *tree, const char *program, ctk_error *err)
{
    const char *directory, *before = getenv("CTK_SYSROOT_LIBRARY_PATH");
    if (!ctk_run_scratch(arena, &directory, err))
        return false;
    directory = ctk_absolute_path(arena, directory);
    setenv("CTK_SYSROOT_LIBRARY_PATH",
           before && *before ? ctk_format(arena, "%s:%s", before, directory) : directory, true);
    return ctk_link_layer_libraries(tree, program, directory, err);
}

static bool run_here(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
                     ctk_outcome *outcome, ctk_error *err)
{
    ctk_error no_children;
    const bool has_layer = ctk_layer_view_open(arena, tree);
    if ((has_layer && !add_layer(arena, tree, request->argv.items[0], err)) ||
        !ctk_prepare_runner(tree, &request->sources, &no_children, err))
        return false;
    if (request->gdb)
        return ctk_gdb_here(arena, tree, request, outcome, err);
    ctk_process process = ctk_local_process(arena, tree, request);
    process.passthrough = true;
    if (process.time_limit) {
        if (!ctk_process_run(arena, &process, outcome, err))
            return false;
    } else if (!(no_children.status || has_layer) || !ctk_watch_child(&outcome->status)) {
        return ctk_process_exec(&process, err);
    }
    if (no_children.status && outcome->status && !outcome->timed_out)
        ctk_warn("%s can start no Arm program here, in case it tried: %s\n  remedy: %s; or have "
                 "the host register QEMU, with `sudo apt-get install qemu-user-static "
                 "binfmt-support`",
                 request->argv.items[0], no_children.cause, no_children.remedy);
    return true;
}

static bool share(ctk_remote *board, const ctk_tree *tree, ctk_error *err)
{
    const char *libraries = getenv("CTK_SYSROOT_LIBRARY_PATH");
    ctk_strings_add_each_once(board->arena, &board->request.library_path,
                              ctk_split(board->arena, libraries ? libraries : "", ":"));
    return ctk_workspace_read(board, tree, err);
}

static bool run_job(ctk_remote *board, const ctk_machine *machine, const ctk_tree *tree,
                    ctk_outcome *outcome, ctk_error *err)
{
    const ctk_process how = {.passthrough = true, .time_limit = board->request.time_limit};
    if (!ctk_board_send(board, tree, (ctk_board_jobs){&board->request.argv, 1, 0}, err) ||
        !ctk_board_run(board, 0, how, outcome, err))
        return false;
    if (!outcome->status || outcome->timed_out)
        return true;
    const ctk_strings differences = ctk_machine_differences(board->arena, machine, tree->target);
    /* The shell's and the loader's ways to say that a program could not start. */
    if (outcome->status == 126 || outcome->status == 127)
        CTK_EACH (difference, differences)
            ctk_note("%s", *difference);
    /* A failed job's report is the latest answer. */
    if (board->roots.count && !ctk_board_fact(board, "view"))
        ctk_note("%s gave the program no mount namespace, so this machine's absolute paths work "
                 "there only in arguments and variables",
                 board->destination);
    return true;
}

static bool run_on_board(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
                         ctk_outcome *outcome, ctk_error *err)
{
    ctk_remote *board = ctk_board_new(arena, request);
    ctk_machine machine;
    if ((request->shared.count && !share(board, tree, err)) ||
        !ctk_add_test_environment(board, err))
        return false;
    ctk_results *results = ctk_results_prepare(board);
    if (!ctk_board_connect(board, &machine, err))
        return false;
    if (request->gdb ? !ctk_gdb_on_board(board, tree, outcome, err)
                     : !run_job(board, &machine, tree, outcome, err))
        return false;
    /* Results matter most after a failure, and a missing one does not hide that failure. Only ctest
     * can take the program's failure for success. */
    if (ctk_results_fetch(results, err))
        return true;
    if ((outcome->status == 0 && !outcome->timed_out) || ctk_is_board_test())
        return false;
    ctk_log_error(err);
    return true;
}

bool ctk_run(const ctk_tree *tree, const ctk_run_request *request, int *status, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_outcome outcome = {0};
    if (!check_request(&arena, tree, request, err) ||
        (request->gdb && !ctk_gdb_check(tree, request, err)) ||
        !(request->destination ? run_on_board : run_here)(&arena, tree, request, &outcome, err))
        return false;
    if (outcome.timed_out)
        ctk_warn("%s was stopped at the time limit of %u s", request->argv.items[0],
                 request->time_limit);
    *status = outcome.timed_out ? CTK_STATUS_TIMED_OUT : outcome.status;
    return true;
}
