#include "cli.h"

/* CUDA first, then the compiler, then the sysroot. */
static int group_of(const ctk_archive *archive)
{
    return archive->component ? 0 : ctk_equal(archive->role, "host") ? 1 : 2;
}

static void print_group(ctk_arena *arena, const ctk_target *target, int group, int width)
{
    static const char *const titles[] = {"CUDA", "Compiler", "Sysroot"};
    uint64_t total = 0;
    size_t count = 0;
    CTK_EACH (archive, target->archives) {
        total += group_of(archive) == group ? archive->size : 0;
        count += group_of(archive) == group;
    }
    if (count)
        ctk_print("\n%s, %s:\n", titles[group], ctk_human_size(arena, total));
    CTK_EACH (archive, target->archives)
        if (group_of(archive) == group)
            ctk_print("  %-*s %-6s %-22s %9s  %s\n", width, archive->name, archive->role,
                      archive->version ? archive->version : "",
                      ctk_human_size(arena, archive->size), archive->why ? archive->why : "");
}

static void print_target(ctk_arena *arena, const ctk_target *target)
{
    size_t width = 0;
    CTK_EACH (archive, target->archives)
        width = strlen(archive->name) > width ? strlen(archive->name) : width;
    ctk_print("%s\n", ctk_cli_describe_target(arena, target));
    for (int group = 0; group < 3; group++)
        print_group(arena, target, group, (int)width);
    if (target->overlays.count)
        ctk_print("\nHeader overlays: %s\n", ctk_join(arena, target->overlays, ", "));
    ctk_print("\n");
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_task task;
    if (!ctk_cli_open_task(call, &task, err) || !ctk_task_plan(&task, err))
        return false;
    const ctk_archives archives = ctk_lock_archives(call->arena, &task.lock);
    const uint64_t size = ctk_lock_download_size(&task.lock);
    call->result = ctk_lock_json(call->arena, &task.lock);
    cJSON *entry = ctk_json_get(call->result, "archives")->child;
    CTK_EACH (archive, archives) {
        ctk_json_add_string(entry, "why", archive->why);
        entry = entry->next;
    }
    ctk_json_add_u64(call->result, "download_size", size);
    CTK_EACH (target, task.lock.targets)
        print_target(call->arena, target);
    ctk_print("Total download: %s in %zu archives\n", ctk_human_size(call->arena, size),
              archives.count);
    return true;
}

const ctk_command ctk_command_plan = {
    .name = "plan",
    .usage = "[REQUEST]",
    .summary = "show what would be downloaded, with reasons and sizes",
    .takes = CTK_TAKES_REQUEST | CTK_TAKES_JSON,
    .run = run,
};
