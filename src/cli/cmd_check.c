#include "cli.h"
#include "ctk/audit/check.h"
#include "ctk/catalog/releases.h"

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    ctk_tree tree = call->tree;
    ctk_target target = *tree.target;
    const char *gpu = ctk_cli_value(call, "gpu");
    if (gpu) {
        ctk_strings names;
        if (!ctk_gpu_names(arena, gpu, &names, err))
            return ctk_context(err, "--gpu");
        target.gpus = CTK_ARGV(arena, ctk_format(arena, "sm_%u", ctk_gpu_number(names.items[0])));
        tree.target = &target;
    }
    ctk_report report = {.grouped = ctk_log_get_level() != CTK_LOG_VERBOSE};
    if (!ctk_cli_allow_findings(call, &report, err) ||
        !ctk_check(arena, &tree, call->operands, &report, err))
        return false;
    ctk_cli_print_report(call, &report,
                         ctk_format(arena, "ok for %s, %s, %s", target.arch,
                                    target.os ? target.os : "its own OS",
                                    ctk_join(arena, target.gpus, " ")));
    return true;
}

static const ctk_option options[] = {
    {.name = "gpu", .value = "SM", .help = "check for this GPU instead of the tree's"},
    {.name = "allow",
     .value = "KIND[:GLOB]",
     .help = "accept findings of this kind, in files that match",
     .repeatable = true},
    {0},
};

const ctk_command ctk_command_check = {
    .name = "check",
    .usage = "[TREE] FILE|DIR...",
    .summary = "check that binaries will load and launch on the target",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON,
    .options = options,
    .min_operands = 1,
    .max_operands = CTK_ANY_NUMBER,
    .run = run,
};
