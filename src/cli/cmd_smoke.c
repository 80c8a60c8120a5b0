#include "cli.h"
#include "ctk/base/fs.h"
#include "ctk/base/output_file.h"
#include "ctk/smoke/smoke.h"

enum {
    DEFAULT_SECONDS = 300
};

static const ctk_option options[] = {
    {"ssh", 0, "DEST", "run on this board's GPU, using your SSH configuration", false},
    {"use-board", 0, NULL, "with --ssh, do not copy the libraries that JetPack has", false},
    {"junit", 0, "FILE", "also write the report as JUnit XML", false},
    {"timeout", 0, "SECONDS", "time limit for each program (default: 300)", false},
    {0},
};

static bool read_request(const ctk_invocation *call, ctk_run_request *request, ctk_error *err)
{
    *request = (ctk_run_request){.destination = ctk_cli_value(call, "ssh"),
                                 .use_board = ctk_cli_flag(call, "use-board"),
                                 .time_limit = DEFAULT_SECONDS,
                                 .sources = call->sources};
    ctk_store *store;
    if (!ctk_cli_needs(call, "use-board", "ssh", err) ||
        !ctk_cli_number(call, "timeout", 1, CTK_LONGEST_TIME_LIMIT, &request->time_limit, err) ||
        !ctk_store_open(call->arena, &call->sources, &store, err))
        return false;
    request->cache = ctk_store_cache_directory(store);
    return true;
}

static bool write_junit(ctk_arena *arena, const char *file, const ctk_smoke_report *report,
                        ctk_error *err)
{
    const char *directory = ctk_path_parent(arena, ctk_absolute_path(arena, file));
    return ctk_make_directories(directory, err) &&
           ctk_output_file_write(file, ctk_bytes_of(ctk_smoke_junit(arena, report)), err);
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    ctk_run_request request;
    if (!read_request(call, &request, err) ||
        !ctk_check_output(ctk_cli_value(call, "junit"), &call->tree, (ctk_strings){0}, err))
        return false;
    ctk_smoke_report report = {0};
    bool finished = ctk_smoke(arena, &call->tree, &request, &report, err);
    if (!finished && err->status == CTK_USAGE)
        return false;
    /* A CI job must not be left with no report, or with the last run's. */
    if (!finished)
        ctk_smoke_add(arena, &report, "finished", CTK_SMOKE_FAILED, err->cause);
    call->result = ctk_smoke_json(arena, &report);
    if (finished)
        ctk_print("%s", ctk_smoke_text(arena, &report));
    call->status = ctk_smoke_count(&report, CTK_SMOKE_FAILED) > 0;
    const char *junit = ctk_cli_value(call, "junit");
    return (!junit || write_junit(arena, junit, &report, err)) && finished;
}

const ctk_command ctk_command_smoke = {
    .name = "smoke",
    .usage = "[TREE] [--ssh DEST] [--junit FILE]",
    .summary = "build small CUDA programs with a tree, and run them",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON | CTK_TAKES_SOURCES,
    .options = options,
    .run = run,
};
