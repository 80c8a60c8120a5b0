#include "cli.h"
#include "ctk/builder/builder.h"

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_build_options wanted = {
        .arguments = call->program,
        .output = ctk_cli_value(call, "output"),
        .profile = ctk_cli_value(call, "profile"),
        .no_board = ctk_cli_flag(call, "no-board"),
        .no_host_builds = ctk_cli_flag(call, "no-host-builds"),
        .timings = ctk_cli_flag(call, "timings"),
        .sources = call->sources,
    };
    return ctk_build_image(call->arena, &wanted, &call->status, err);
}

static const ctk_option options[] = {
    {"output", 'o', "FILE", "also write the image to this archive", false},
    {"profile", 0, "NAME|FILE", "the board that the steps see", false},
    {.name = "no-board", .help = "let the steps see a plain Arm machine"},
    {.name = "no-host-builds", .help = "run every Arm program under QEMU"},
    {.name = "timings", .help = "at the end, show which programs took the most CPU time"},
    {0},
};

const ctk_command ctk_command_build_image = {
    .name = "build-image",
    .usage = "[-f FILE] [-t TAG] [OPTION OF `buildah build`]... CONTEXT",
    .summary = "build a Dockerfile for the board, with this machine's speed",
    .takes = CTK_TAKES_SOURCES | CTK_TAKES_PROGRAM | CTK_PASSES_OPTIONS_ON,
    .options = options,
    .run = run,
};
