#include "ctk/base/embedded.h"
#include "ctk/base/interrupt.h"
#include "internal.h"

#include <stdlib.h>

enum {
    BILLION = 1000000000,
    SSH_FAILURE = 255
};

int64_t ctk_nanoseconds(struct timespec time)
{
    /* 64 bits reach this many seconds, with room for adding differences. */
    const int64_t limit = INT64_MAX / BILLION / 3;
    return (time.tv_sec > limit    ? limit
            : time.tv_sec < -limit ? -limit
                                   : time.tv_sec) *
               BILLION +
           time.tv_nsec;
}

struct timespec ctk_timespec(int64_t nanoseconds)
{
    const int64_t rest = (nanoseconds % BILLION + BILLION) % BILLION;
    return (struct timespec){(nanoseconds - rest) / BILLION, rest};
}

int64_t ctk_board_parse_time(const char *text)
{
    char *at;
    struct timespec time = {.tv_sec = strtoll(text, &at, 10)};
    if (*at == '.')
        for (long unit = BILLION / 10; unit && *++at >= '0' && *at <= '9'; unit /= 10)
            time.tv_nsec += (*at - '0') * unit;
    return ctk_nanoseconds(time);
}

const char *ctk_board_fact(const ctk_remote *board, const char *key)
{
    return ctk_marked_line(board->arena, board->answer,
                           ctk_format(board->arena, "ctk-board %s", key));
}

static void clean_up(void *object)
{
    ctk_remote *board = object;
    ctk_error err;
    if (!board->directory)
        return;
    if (!ctk_ssh_ask(board, "clean_up && echo 'ctk-board clean yes'", &err))
        ctk_note("%s stops the program and removes %s once it sees that the connection has ended",
                 board->destination, board->directory);
    else if (!ctk_board_fact(board, "clean"))
        ctk_warn("could not remove %s on %s", board->directory, board->destination);
}

ctk_remote *ctk_board_new(ctk_arena *arena, const ctk_run_request *request)
{
    ctk_remote *board = CTK_NEW(arena, ctk_remote);
    *board = (ctk_remote){arena, *request, request->destination, .work = "work"};
    return board;
}

bool ctk_board_connect(ctk_remote *board, ctk_machine *machine, ctk_error *err)
{
    ctk_arena *arena = board->arena;
    if (!ctk_run_scratch(arena, &board->scratch, err) || !ctk_ssh_open(board, err) ||
        !ctk_ssh_ask(board, ctk_embedded("src/run/board/facts.sh")->data, err))
        return false;
    *machine = ctk_machine_parse(arena, board->answer);
    ctk_arena_defer(arena, clean_up, board);
    return true;
}

static bool fail_lost(const ctk_remote *board, const ctk_outcome *outcome, ctk_error *err)
{
    const char *said = ctk_trim(board->arena, outcome->errors.data);
    return ctk_fail(err, CTK_UNREACHABLE, "lost the connection to %s%s%s", board->destination,
                    *said ? ": " : "", said);
}

bool ctk_board_pipe(const ctk_remote *board, const char *command, const char *input,
                    const char *output, ctk_outcome *outcome, ctk_error *err)
{
    ctk_arena *arena = board->arena;
    ctk_process process = {.input = input};
    if (output)
        process.argv = CTK_ARGV(arena, "/bin/sh", "-c", "exec \"$@\" >\"$0\"", output);
    ctk_strings_append(arena, &process.argv, ctk_ssh_command(board, command));
    return ctk_interrupt_check(err) && ctk_process_run(arena, &process, outcome, err) &&
           ctk_interrupt_check(err) &&
           (outcome->status != SSH_FAILURE || fail_lost(board, outcome, err));
}

bool ctk_board_list(const ctk_remote *board, const char *script, ctk_strings *records,
                    ctk_error *err)
{
    ctk_arena *arena = board->arena;
    const char *file = ctk_path_join(arena, board->scratch, "script");
    const char *text = ctk_format(arena, "cd %s || exit\nprintf '" CTK_ANSWER_MARK "\\0'\n%s",
                                  ctk_quote_shell(arena, board->directory), script);
    ctk_outcome outcome;
    if (!ctk_write_file(file, ctk_bytes_of(text), 0600, err) ||
        !ctk_board_pipe(board, "sh", file, NULL, &outcome, err))
        return false;
    const ctk_bytes output = outcome.output;
    const char *at = memmem(output.data, output.size, CTK_ANSWER_MARK, sizeof CTK_ANSWER_MARK);
    if (outcome.status != 0 || !at)
        return ctk_fail(err, CTK_FAILED, "cannot list the program's files on %s: %s",
                        board->destination, ctk_trim(arena, outcome.errors.data));
    for (at += sizeof CTK_ANSWER_MARK; at < output.data + output.size; at += strlen(at) + 1)
        CTK_PUSH(arena, *records, at);
    return true;
}

bool ctk_board_report(ctk_remote *board, size_t job, ctk_error *err)
{
    return ctk_ssh_ask(board, ctk_format(board->arena, "report %zu", job), err);
}

ctk_strings ctk_board_command(const ctk_remote *board, size_t job)
{
    const char *directory = ctk_quote_shell(board->arena, board->directory);
    return ctk_ssh_command(board,
                           ctk_format(board->arena, "sh %s/jobs/launch %zu", directory, job));
}

bool ctk_board_run(ctk_remote *board, size_t job, ctk_process how, ctk_outcome *outcome,
                   ctk_error *err)
{
    ctk_arena *arena = board->arena;
    const ctk_process process = {
        .argv = ctk_board_command(board, job),
        .passthrough = how.passthrough,
        .time_limit = how.time_limit,
    };
    if (!ctk_interrupt_check(err) || !ctk_process_run(arena, &process, outcome, err) ||
        !ctk_interrupt_check(err))
        return false;
    if (outcome->timed_out)
        return ctk_ssh_ask(board, ctk_format(arena, "stop_job %zu", job), err);
    if (outcome->status == 0)
        return true;
    /* Is the status the program's own, or that of an ssh that never saw the program end? */
    return ctk_board_report(board, job, err) &&
           (ctk_equal(ctk_board_fact(board, "status"), ctk_format(arena, "%d", outcome->status)) ||
            fail_lost(board, outcome, err));
}
