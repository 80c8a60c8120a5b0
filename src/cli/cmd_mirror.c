#include "cli.h"
#include "ctk/assemble/assemble.h"
#include "ctk/base/fs.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/plan/host_programs.h"
#include "ctk/shell/qemu.h"

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    const char *directory = ctk_cli_value(call, "output");
    ctk_task task;
    ctk_blobs blobs = {0};
    if (!ctk_cli_open_task(call, &task, err) || !ctk_task_plan(&task, err))
        return false;
    CTK_EACH (target, task.lock.targets) {
        if (!ctk_target_blobs(arena, target, &blobs, err))
            return false;
        ctk_qemu_add_blob(&task.catalog, target, &blobs);
        ctk_host_program_add_blobs(&task.catalog, "patchelf", target, &blobs);
        if (ctk_strings_have(target->components, CTK_SHELL_COMPONENT))
            ctk_host_program_add_blobs(&task.catalog, "bwrap", target, &blobs);
    }
    if (!ctk_check_output(directory, NULL, (ctk_strings){0}, err) ||
        !ctk_store_export(task.catalog.store, blobs.items, blobs.count, directory,
                          ctk_task_files(&task), err))
        return false;
    size_t count = ctk_lock_archives(arena, &task.lock).count;
    uint64_t size = ctk_lock_download_size(&task.lock);
    ctk_json_add_string(call->result, "path", ctk_absolute_path(arena, directory));
    ctk_json_add_u64(call->result, "archives", count);
    ctk_json_add_u64(call->result, "size", size);
    ctk_print("%s has the request's %zu archives (%s). Use it with --mirror %s\n", directory, count,
              ctk_human_size(arena, size), ctk_quote_shell(arena, directory));
    return true;
}

static const ctk_option options[] = {
    {"output", 'o', "DIR", "mirror directory to create or add to", false},
    {0},
};

const ctk_command ctk_command_mirror = {
    .name = "mirror",
    .usage = "[REQUEST] -o DIR",
    .summary = "download everything a request needs into a mirror directory",
    .takes = CTK_TAKES_REQUEST | CTK_TAKES_JSON | CTK_NEEDS_OUTPUT | CTK_ONLY_REPORTS,
    .options = options,
    .run = run,
};
