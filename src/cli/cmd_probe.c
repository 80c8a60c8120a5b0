#include "cli.h"
#include "ctk/base/output_file.h"
#include "ctk/base/path.h"
#include "ctk/run/board.h"

static const ctk_option options[] = {
    {"output", 'o', "PROFILE", "write a profile file for this board", false},
    {0},
};

static void report(const ctk_invocation *call, const ctk_match *match, const char *file)
{
    ctk_arena *arena = call->arena;
    const ctk_machine *machine = &match->machine;
    ctk_cli_field(call, "model", machine->model);
    ctk_cli_field(call, "arch", machine->arch);
    ctk_cli_field(call, "OS", machine->os);
    ctk_cli_field(call, "glibc", machine->glibc);
    ctk_cli_field(call, "L4T", machine->l4t);
    ctk_cli_field(call, "SoC", machine->soc);
    ctk_cli_list_field(call, "GPUs", machine->gpus);
    ctk_cli_field(call, "driver", machine->driver);
    ctk_json_add_string(call->result, "profile", match->builtin);
    cJSON_AddBoolToObject(call->result, "exact", match->exact);
    ctk_json_add_string(call->result, "written", file);
    ctk_json_add_strings(call->result, "warnings", match->warnings);
    ctk_print("\nThe %s profile is %s.\n", match->exact ? "matching" : "nearest", match->builtin);
    if (file)
        ctk_print("Wrote %s. Next:\n  ctk-sysroot --profile %s\n", file,
                  ctk_quote_shell(arena, ctk_path_join(arena, strchr(file, '/') ? "" : ".", file)));
    else if (match->exact)
        ctk_print("Next:\n  ctk-sysroot --profile %s\n", match->builtin);
    else
        ctk_print("Add -o FILE to write one for this board.\n");
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    const char *file = ctk_cli_value(call, "output");
    const char *name = ctk_profile_name_of(arena, file ? file : "");
    ctk_match match;
    if (!ctk_check_output(file, NULL, (ctk_strings){0}, err) ||
        !ctk_probe(arena, call->operands.items[0], *name ? name : "board", &match, err))
        return false;
    const ctk_bytes text = ctk_bytes_of(ctk_json_text(arena, match.document));
    if (file && !ctk_output_file_write(file, text, err))
        return false;
    report(call, &match, file);
    return true;
}

const ctk_command ctk_command_probe = {
    .name = "probe",
    .usage = "DEST [-o PROFILE]",
    .summary = "inspect a board over SSH, and find or write its profile",
    .takes = CTK_TAKES_JSON,
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
