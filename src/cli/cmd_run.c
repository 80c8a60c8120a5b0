#include "cli.h"
#include "ctk/base/interrupt.h"
#include "ctk/run/run.h"

#include <signal.h>

static const ctk_option options[] = {
    {"ssh", 0, "DEST", "run on this board, using your SSH configuration", false},
    {"emulate-gpu", 0, NULL, "run kernels on the CPU", false},
    {"gdb", 0, NULL, "stop in gdb before the program starts", false},
    {"gdb-script", 0, "FILE", "wait for your own gdb, and write its commands to FILE", false},
    {"env", 0, "NAME=VALUE", "set an environment variable for the program", true},
    {"library-path", 0, "DIR", "also search DIR for the program's libraries", true},
    {"timeout", 0, "SECONDS", "stop the program after this time and exit with status 124", false},
    {"copy", 0, "PATH", "with --ssh, copy PATH to the remote working directory", true},
    {"copy-back", 0, "PATH", "with --ssh, fetch PATH from the remote working directory", true},
    {"share", 0, "PATH", "with --ssh, run as if here, with the files in PATH", true},
    {"allow-delete", 0, "DIR", "with --share, repeat the program's deletions in DIR here", true},
    {"use-board", 0, NULL, "with --ssh, do not copy the libraries that JetPack has", false},
    {0},
};

static bool choose_machine(const ctk_invocation *call, ctk_run_request *request, ctk_error *err)
{
    ctk_store *store;
    if (!ctk_cli_needs(call, "copy", "ssh", err) || !ctk_cli_needs(call, "use-board", "ssh", err) ||
        !ctk_cli_excludes(call, "ssh", "emulate-gpu", err))
        return false;
    if (!ctk_cli_flag(call, "emulate-gpu"))
        return true;
    if (!ctk_store_open(call->arena, &call->sources, &store, err))
        return false;
    request->cache = ctk_store_cache_directory(store);
    return true;
}

/* ctest tells a crash from a status: WILL_FAIL excuses only the second. */
static void repeat_crash(int status)
{
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGTRAP};
    for (size_t i = 0; i < CTK_COUNT(crashes); i++)
        if (status == 128 + crashes[i])
            ctk_die_of(crashes[i]);
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_run_request request = {
        .argv = call->program,
        .environment = ctk_cli_values(call, "env"),
        .library_path = ctk_cli_values(call, "library-path"),
        .destination = ctk_cli_value(call, "ssh"),
        .copies = ctk_cli_values(call, "copy"),
        .use_board = ctk_cli_flag(call, "use-board"),
        .shared = ctk_cli_values(call, "share"),
        .copy_back = ctk_cli_values(call, "copy-back"),
        .deletable = ctk_cli_values(call, "allow-delete"),
        .gdb = ctk_cli_flag(call, "gdb") || ctk_cli_flag(call, "gdb-script"),
        .gdb_script = ctk_cli_value(call, "gdb-script"),
        .sources = call->sources,
    };
    if (!choose_machine(call, &request, err) ||
        !ctk_cli_number(call, "timeout", 1, CTK_LONGEST_TIME_LIMIT, &request.time_limit, err) ||
        !ctk_run(&call->tree, &request, &call->status, err))
        return false;
    if (request.destination && request.shared.count)
        repeat_crash(call->status);
    return true;
}

const ctk_command ctk_command_run = {
    .name = "run",
    .usage = "[TREE] [--ssh DEST | --emulate-gpu] [--gdb] -- PROGRAM [ARG...]",
    .summary = "run a program built with a tree, locally or on a board",
    .takes = CTK_TAKES_TREE | CTK_TAKES_SOURCES | CTK_TAKES_PROGRAM,
    .options = options,
    .run = run,
};
