#include "cli.h"
#include "ctk/base/interrupt.h"
#include "ctk/run/run.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_JOBS = 256
};

static bool run_command(ctk_invocation *call, ctk_error *err)
{
    const bool quiet = ctk_cli_flag(call, "quiet"), json = ctk_cli_flag(call, "json");
    if (quiet || ctk_cli_flag(call, "verbose"))
        ctk_log_set_level(quiet ? CTK_LOG_QUIET : CTK_LOG_VERBOSE);
    if (json || (quiet && (call->command->takes & CTK_ONLY_REPORTS)))
        ctk_mute_print();
    call->sources = (ctk_store_options){
        .cache = ctk_cli_value(call, "cache"),
        .mirrors = ctk_cli_values(call, "mirror"),
        .offline = ctk_cli_flag(call, "offline"),
    };
    if (!ctk_cli_number(call, "jobs", 1, MAX_JOBS, &call->sources.jobs, err) ||
        ((call->command->takes & CTK_TAKES_TREE) && !ctk_cli_open_tree(call, err)))
        return false;
    const bool succeeded = call->command->run(call, err);
    if (json && call->result->child)
        ctk_cli_print_json(call->result);
    return succeeded;
}

static bool dispatch(ctk_strings words, ctk_invocation *call, ctk_error *err)
{
    if (!words.count && !ctk_project_find(call->arena)) {
        ctk_fail(err, CTK_USAGE, "nothing was asked for");
        return ctk_remedy(err, "try `ctk-sysroot --target aarch64`, `ctk-sysroot init` in a "
                               "project, or `ctk-sysroot --help`");
    }
    const char *first = words.count ? words.items[0] : NULL;
    if (ctk_equal(first, "--version") || ctk_equal(first, "-V")) {
        ctk_print("%s\n", PACKAGE_STRING);
        return true;
    }
    if (ctk_equal(first, "--help") || ctk_equal(first, "-h") || ctk_equal(first, "help")) {
        if (words.count == 1) {
            ctk_cli_print_overview();
            return true;
        }
        words.items[0] = words.items[1];
        words.items[1] = "--help";
    }
    if (!ctk_cli_parse(words, call, err))
        return false;
    if (ctk_cli_flag(call, "help")) {
        ctk_cli_print_help(call->command);
        return true;
    }
    return run_command(call, err);
}

static bool flush_output(ctk_error *err)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           ctk_fail_errno(err, "cannot write to standard output");
}

/* Otherwise the next file to be opened would become that stream. Reading or writing the
 * placeholder fails as on a closed descriptor, and other programs do not inherit it. */
static void reserve_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != fd)
            _exit(CTK_FAILED);
}

/* cJSON would report a lack of memory as a syntax error. */
static void *allocate_for_json(size_t size)
{
    return ctk_must(malloc(size));
}

/* There, WILL_FAIL and PASS_REGULAR_EXPRESSION would excuse our own failure, but not a crash. */
static bool runs_board_test(const ctk_invocation *call)
{
    return ctk_cli_flag(call, "ssh") && ctk_equal(call->command->name, "run") &&
           ctk_is_board_test();
}

int main(int argc, char **argv)
{
    reserve_closed_streams();
    if (argc == 2 && ctk_equal(argv[1], "--print-interpreter"))
        return !ctk_interpreter_print();
    cJSON_InitHooks(&(cJSON_Hooks){allocate_for_json, free});
    ctk_interrupt_catch();
    ctk_arena arena = {0};
    const ctk_strings words = ctk_argv(&arena, (const char *const *)argv + 1);
    ctk_invocation call = {.arena = &arena, .result = ctk_json_new_object(&arena)};
    ctk_error err = {0};
    const bool failed = !dispatch(words, &call, &err) || !flush_output(&err);
    if (failed) {
        ctk_log_error(&err);
        call.status = (int)err.status;
    }
    const bool must_crash = failed && runs_board_test(&call);
    ctk_arena_free(&arena);
    ctk_interrupt_raise();
    if (must_crash)
        ctk_die_of(SIGABRT);
    return call.status;
}
