#include "cli.h"
#include "ctk/base/fs.h"
#include "ctk/run/run.h"
#include "ctk/shell/enter.h"

static const char *const kinds[] = {"added", "changed", "removed"};

static bool list_layer(ctk_invocation *call, const ctk_tree *tree, ctk_error *err)
{
    ctk_layer_files files = {0};
    if (!ctk_shell_layer_list(call->arena, tree, &files, err))
        return false;
    const char *layer = ctk_shell_layer_directory(call->arena, tree);
    ctk_json_add_string(call->result, "layer", layer);
    cJSON *list = cJSON_AddArrayToObject(call->result, "files");
    CTK_EACH (file, files) {
        cJSON *item = ctk_json_append_object(list);
        ctk_json_add_string(item, "path", file->path);
        ctk_json_add_string(item, "kind", kinds[file->kind]);
        ctk_print("%-8s%s\n", kinds[file->kind], file->path);
    }
    ctk_info("The layer is %s", layer);
    return true;
}

static bool find_setup(const ctk_invocation *call, const ctk_tree *tree, ctk_shell_options *wanted,
                       ctk_error *err)
{
    ctk_arena *arena = call->arena;
    const char *directory = ctk_project_of_tree(arena, tree->root);
    ctk_project project;
    if (!directory || ctk_cli_flag(call, "no-setup"))
        return true;
    if (!ctk_project_open(arena, directory, &project, err))
        return false;
    const char *setup = project.profile.setup;
    CTK_EACH (board, project.boards)
        if (ctk_equal(ctk_absolute_path(arena, board->tree), tree->root))
            setup = board->profile.setup;
    wanted->project = project.directory;
    wanted->setup = setup ? ctk_absolute_path(arena, setup) : NULL;
    if (!setup || ctk_is_file(setup))
        return true;
    ctk_fail(err, CTK_USAGE, "%s: there is no setup script %s", project.file, setup);
    return ctk_remedy(err, "give \"setup\" the path of a file, relative to the project file");
}

static bool enter(ctk_invocation *call, const ctk_tree *tree, ctk_error *err)
{
    ctk_shell_options wanted = {
        .command = call->program,
        .binds = ctk_cli_values(call, "bind"),
        .variables = ctk_cli_values(call, "env"),
        .emulate_gpu = ctk_cli_flag(call, "emulate-gpu"),
        .no_host_builds = ctk_cli_flag(call, "no-host-builds"),
        .timings = ctk_cli_flag(call, "timings"),
        .keep_layer = ctk_cli_flag(call, "keep-layer"),
        .sources = call->sources,
    };
    if (!find_setup(call, tree, &wanted, err))
        return false;
    if (ctk_cli_flag(call, "gdb") || ctk_cli_flag(call, "gdb-script"))
        return ctk_debug_in_shell(tree, wanted, ctk_cli_value(call, "gdb-script"), &call->status,
                                  err);
    ctk_shell_enter(call->arena, tree, &wanted, &call->status, err);
    if (call->status)
        ctk_log_error(err);
    return call->status != 0;
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    const ctk_tree *tree = &call->tree;
    const bool list = ctk_cli_flag(call, "list-layer"), reset = ctk_cli_flag(call, "reset-layer");
    const bool packages = ctk_cli_flag(call, "list-packages");
    if (!ctk_cli_excludes(call, "keep-layer", "reset-layer", err) ||
        !ctk_cli_needs(call, "json", "list-layer", err))
        return false;
    if (!list && !reset && !packages)
        return enter(call, tree, err);
    if (call->program.count) {
        ctk_fail(err, CTK_USAGE,
                 "listing or resetting the layer does not enter the shell, so it takes no command");
        return ctk_remedy(err, "run the command in a second call");
    }
    if (packages)
        ctk_print("%s\n", ctk_join(call->arena, ctk_shell_layer_packages(call->arena, tree), ","));
    return (!list || list_layer(call, tree, err)) &&
           (!reset || ctk_shell_layer_reset(call->arena, tree, err));
}

static const ctk_option options[] = {
    {"bind", 0, "DIR", "share this directory too, at the same path", true},
    {"env", 0, "NAME[=VALUE]", "set this variable inside, or pass it on", true},
    {.name = "emulate-gpu", .help = "run kernels on the CPU"},
    {.name = "no-host-builds", .help = "run every Arm program under QEMU"},
    {.name = "timings", .help = "on leaving, show which programs took the most CPU time"},
    {.name = "no-setup", .help = "do not run the project's setup script"},
    {.name = "gdb", .help = "stop in gdb before the command starts"},
    {"gdb-script", 0, "FILE", "wait for your own gdb, and write its commands to FILE", false},
    {.name = "list-packages", .help = "print what apt installed inside, as --package takes it"},
    {.name = "list-layer", .help = "list the files that were installed or changed inside"},
    {.name = "reset-layer", .help = "remove those files"},
    {.name = "keep-layer",
     .help = "use those files after a power cut, a failed script or a new tree"},
    {0},
};

const ctk_command ctk_command_shell = {
    .name = "shell",
    .usage = "[TREE] [-- COMMAND [ARG...]]",
    .summary = "build as on the board, with this machine's speed",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON | CTK_TAKES_SOURCES | CTK_TAKES_PROGRAM |
             CTK_PROGRAM_IS_OPTIONAL,
    .options = options,
    .run = run,
};
