#include "cli.h"
#include "ctk/base/fs.h"
#include "ctk/tree/record.h"

/* The version of the component's or package's first archive; NULL where it has none of its own. */
static const char *version_of(const ctk_target *target, const char *name, bool is_component)
{
    CTK_EACH (archive, target->archives)
        if (is_component
                ? ctk_equal(archive->component, name) && !ctk_starts_with(archive->layout, "shell")
                : ctk_equal(archive->name, name) && ctk_equal(archive->role, "target"))
            return archive->version;
    return NULL;
}

/* None unless the tree is one of several in the project. */
static ctk_strings boards_beside(ctk_arena *arena, const ctk_tree *tree)
{
    const char *directory = ctk_project_find(arena);
    ctk_project project;
    ctk_error unreadable;
    if (directory && ctk_project_open(arena, directory, &project, &unreadable))
        CTK_EACH (board, project.boards)
            if (board->directory && ctk_equal(ctk_absolute_path(arena, board->tree), tree->root))
                return ctk_project_board_names(arena, &project);
    return (ctk_strings){0};
}

static void add_parts(const ctk_invocation *call, cJSON *versions, bool components)
{
    const ctk_target *target = call->tree.target;
    const ctk_strings names = components ? target->components : target->packages;
    const char *label = components ? "components" : "packages";
    ctk_json_add_strings(call->result, label, names);
    if (!names.count)
        ctk_print("%-11s none\n", label);
    CTK_EACH (name, names) {
        const char *version = version_of(target, *name, components);
        if (!cJSON_GetObjectItemCaseSensitive(versions, *name))
            ctk_json_add_string(versions, *name, version);
        ctk_print("%-11s %s%s%s\n", name == names.items ? label : "", *name, version ? " " : "",
                  version ? version : "");
    }
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    const ctk_tree *tree = &call->tree;
    const ctk_target *target = tree->target;
    const ctk_strings boards = boards_beside(arena, tree);
    ctk_record record;
    if (!ctk_record_load(arena, tree->root, &record, err))
        return false;
    ctk_cli_field(call, "path", tree->root);
    ctk_json_add_string(call->result, "toolchain_file",
                        ctk_tree_path(arena, tree, "toolchain.cmake"));
    ctk_cli_field(call, "profile", target->name);
    if (boards.count)
        ctk_cli_list_field(call, "boards", boards);
    ctk_cli_field(call, "target", target->kind);
    ctk_cli_field(call, "host", target->host);
    ctk_cli_field(call, "CUDA", target->cuda);
    ctk_cli_field(call, "OS", target->os);
    if (!target->os)
        ctk_print("%-11s none\n", "OS");
    if (target->rootfs)
        ctk_print("%-11s with a board's own root\n", "");
    ctk_cli_field(call, "glibc", target->glibc);
    ctk_cli_field(call, "L4T", target->l4t);
    ctk_cli_field(call, "gcc", target->gcc);
    ctk_cli_list_field(call, "GPUs", target->gpus);
    ctk_cli_field(call, "CPU", target->cpu);
    cJSON *versions = cJSON_AddObjectToObject(call->result, "versions");
    add_parts(call, versions, true);
    add_parts(call, versions, false);
    ctk_json_add_u64(call->result, "size", ctk_record_size(&record));
    ctk_json_add_u64(call->result, "files", record.entries.count);
    ctk_print("%-11s %s in %zu files, from %zu archives\n", "size",
              ctk_human_size(arena, ctk_record_size(&record)), record.entries.count,
              ctk_lock_archives(arena, &tree->lock).count);
    return true;
}

const ctk_command ctk_command_info = {
    .name = "info",
    .usage = "[TREE]",
    .summary = "show what a tree holds",
    .takes = CTK_TAKES_TREE | CTK_TAKES_JSON,
    .run = run,
};
