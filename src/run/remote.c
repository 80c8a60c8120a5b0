/* `run --ssh`: send, run, and bring the results back. */
#include "gdb.h"

#include <stdlib.h>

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

bool ctk_run_on_board(ctk_arena *arena, const ctk_tree *tree, const ctk_run_request *request,
                      ctk_outcome *outcome, ctk_error *err)
{
    ctk_remote *board;
    ctk_machine machine;
    if (!ctk_board_connect(arena, request, &board, &machine, err) ||
        (request->shared.count && !share(board, tree, err)) ||
        !ctk_add_test_environment(board, err))
        return false;
    ctk_results *results = ctk_results_prepare(board);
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
