#include "cli.h"
#include "ctk/base/fs.h"
#include "ctk/base/output_file.h"

static bool check(ctk_invocation *call, ctk_error *err)
{
    const char *file =
        call->operands.count ? call->operands.items[0] : ctk_cli_value(call, "output");
    file = file ? file : ctk_cli_value(call, "lock");
    ctk_lock locked;
    ctk_task task;
    if (!ctk_task_open(call->arena, ctk_cli_task_options(call), &task, err))
        return false;
    file = file ? file : task.project ? task.project->lock_file : CTK_LOCK_FILE;
    task.options.refresh = true;
    if (!ctk_lock_load(call->arena, file, &locked, err))
        return false;
    /* A project's lockfile serves every host. */
    CTK_EACH (spec, task.specs)
        if (task.project && !ctk_cli_flag(call, "host"))
            spec->host = locked.targets.items->host;
    if (!ctk_task_plan(&task, err))
        return false;
    ctk_strings differences = ctk_lock_differences(call->arena, &locked, &task.lock);
    call->status = differences.count ? CTK_FAILED : CTK_OK;
    cJSON_AddBoolToObject(call->result, "matches", !differences.count);
    ctk_json_add_strings(call->result, "differences", differences);
    if (differences.count)
        ctk_print("%s no longer matches the request:\n  %s\nTo update it, run %s.\n", file,
                  ctk_join(call->arena, differences, "\n  "),
                  task.project ? "`ctk-sysroot --refresh`"
                               : "`ctk-sysroot lock` with -o and without --check");
    else
        ctk_print("%s matches the request\n", file);
    return true;
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    if (ctk_cli_flag(call, "check"))
        return check(call, err);
    if (call->operands.count) {
        ctk_fail(err, CTK_USAGE, "unexpected argument '%s'", call->operands.items[0]);
        return ctk_remedy(err, "write the lockfile with -o FILE, or compare one with --check FILE");
    }
    ctk_task task;
    if (!ctk_cli_open_task(call, &task, err) || !ctk_task_plan(&task, err))
        return false;
    const char *file = ctk_cli_value(call, "output");
    const char *text =
        task.project && ctk_equal(ctk_absolute_path(call->arena,
                                                    ctk_path_parent(call->arena, file ? file : "")),
                                  task.project->directory)
            ? ctk_project_lock_text(call->arena, task.project, &task.lock)
            : ctk_lock_text(call->arena, &task.lock);
    if (file && !ctk_equal(file, "-"))
        return ctk_task_check_output(&task, file, err) &&
               ctk_output_file_write(file, ctk_bytes_of(text), err);
    ctk_cli_print_json(ctk_lock_json(call->arena, &task.lock));
    return true;
}

static const ctk_option options[] = {
    {"output", 'o', "FILE", "output lockfile (default: standard output)", false},
    {"check", 0, NULL, "write nothing; exit 1 if FILE no longer matches the request", false},
    {0},
};

const ctk_command ctk_command_lock = {
    .name = "lock",
    .usage = "[REQUEST] [-o FILE | --check FILE]",
    .summary = "write a lockfile, or check that one matches the request",
    .takes = CTK_TAKES_REQUEST | CTK_TAKES_JSON,
    .options = options,
    .max_operands = 1,
    .run = run,
};
