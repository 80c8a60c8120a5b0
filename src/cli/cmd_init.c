#include "cli.h"
#include "ctk/base/names.h"
#include "ctk/base/output_file.h"
#include "ctk/base/path.h"
#include "ctk/catalog/ros.h"
#include "ctk/deps/deps.h"
#include "ctk/deps/ros_workspace.h"
#include "ctk/run/board.h"

static bool start_from_board(const ctk_invocation *call, cJSON **document, ctk_error *err)
{
    ctk_match match;
    if (!ctk_cli_excludes(call, "ssh", "profile", err) ||
        !ctk_cli_excludes(call, "ssh", "target", err) ||
        !ctk_probe(call->arena, ctk_cli_value(call, "ssh"), "board", &match, err))
        return false;
    cJSON_DeleteItemFromObjectCaseSensitive(match.document, "name");
    *document = match.document;
    return true;
}

static bool start_from_profile(ctk_arena *arena, const ctk_request *typed, const char *directory,
                               cJSON **document, ctk_error *err)
{
    ctk_tree_specs specs;
    if (!ctk_request_specs(arena, typed, &specs, err))
        return false;
    ctk_strings boards = {0};
    CTK_EACH (spec, specs) {
        const ctk_profile *profile = &spec->profile;
        ctk_strings_add_once(arena, &boards,
                             profile->file ? ctk_project_path(arena, directory, profile->file)
                                           : profile->name);
    }
    *document = ctk_json_new_object(arena);
    ctk_json_add_u64(*document, "format", CTK_PROFILE_FORMAT);
    if (boards.count > 1)
        ctk_json_add_strings(*document, "boards", boards);
    else
        ctk_json_add_string(*document, "extends", boards.items[0]);
    return true;
}

static bool make_portable(ctk_arena *arena, const char *directory, cJSON *item, bool is_path,
                          ctk_error *err)
{
    const char *value = cJSON_GetStringValue(item);
    if (!value)
        return true;
    if (!ctk_project_public_value(arena, value, &value, err))
        return false;
    if (is_path || ctk_is_package_file(value))
        value = ctk_project_path(arena, directory, value);
    ctk_must(cJSON_SetValuestring(item, ctk_copy(arena, value)));
    return true;
}

static bool add_options(const ctk_invocation *call, const char *directory, cJSON *document,
                        ctk_error *err)
{
    const cJSON *options = ctk_cli_profile_document(call);
    const ctk_strings paths = CTK_ARGV(call->arena, "manifest", "rootfs");
    cJSON *member;
    cJSON_ArrayForEach (member, options) {
        cJSON *item;
        if (!make_portable(call->arena, directory, member, ctk_strings_have(paths, member->string),
                           err))
            return false;
        cJSON_ArrayForEach (item, member)
            if (!make_portable(call->arena, directory, item, false, err))
                return false;
        cJSON_DeleteItemFromObjectCaseSensitive(document, member->string);
        cJSON_AddItemToObject(document, member->string, cJSON_Duplicate(member, true));
    }
    return true;
}

static bool has_ros2(ctk_arena *arena, const ctk_profile *profile)
{
    ctk_os os;
    ctk_ros ros;
    ctk_error err;
    return profile->os && ctk_os_load(arena, profile->os, &os, &err) &&
           ctk_ros_load(arena, &os, &ros, &err);
}

/* As far as shows without reading any source. */
static bool surely_exists(ctk_arena *arena, const ctk_profile *profile,
                          const ctk_component *component)
{
    if (ctk_equal(component->name, CTK_ROS_COMPONENT))
        return has_ros2(arena, profile);
    const cJSON *set = ctk_json_get(ctk_package_set(arena, profile->cuda), "components");
    if (ctk_component_source_named(profile->components, component->name))
        return true;
    if (component->kind != CTK_FROM_CUDA)
        return component->kind != CTK_FROM_PROFILE;
    return set ? ctk_json_get(set, component->name) != NULL : !component->exists;
}

static bool all_boards_have(ctk_arena *arena, const ctk_project *project,
                            const ctk_component *component)
{
    CTK_EACH (board, project->boards)
        if (!surely_exists(arena, &board->profile, component))
            return false;
    return true;
}

/* ROS 1 has a package.xml too, so this goes by the keys that only ROS 2 has. */
static void find_ros2(ctk_arena *arena, const ctk_profile *profile, ctk_deps *deps)
{
    ctk_ros_workspace workspace;
    ctk_error err;
    if (!has_ros2(arena, profile))
        return;
    if (!ctk_ros_workspace_read(arena, CTK_ARGV(arena, "."), CTK_ARGV(arena, "ROS_VERSION=2"),
                                &workspace, &err)) {
        ctk_warn("cannot tell whether the sources use ROS 2: %s", err.cause);
        return;
    }
    CTK_EACH (key, workspace.keys)
        if (ctk_strings_match(CTK_ARGV(arena, "ament_*", "rclcpp*", "rclpy"), key->name))
            CTK_PUSH(arena, deps->uses, {CTK_ROS_COMPONENT, key->file, key->line, key->name});
}

/* Sources often have code for other boards too, so what this one may lack is proposed as optional.
 * A file that cannot be read costs only the proposal. */
static void propose_components(ctk_arena *arena, const ctk_project *project, cJSON *document)
{
    const ctk_profile *profile = &project->profile;
    const ctk_components table = ctk_components_load(arena);
    ctk_deps deps = {0};
    ctk_strings sure = {0};
    ctk_strings optional = {0};
    ctk_error err;
    if (!ctk_deps_find(arena, CTK_ARGV(arena, "."), &deps, &err)) {
        ctk_warn("cannot tell which components the sources use: %s", err.cause);
        return;
    }
    find_ros2(arena, profile, &deps);
    CTK_EACH (use, deps.uses) {
        const ctk_component *component = ctk_component_named(table, use->component);
        if (!component || component->base ||
            ctk_names_have(profile->with_optional, component->name))
            continue;
        ctk_strings *list = all_boards_have(arena, project, component) ? &sure : &optional;
        if (!ctk_strings_have(*list, component->name))
            ctk_info("Found %s: %s in %s", component->name, use->text,
                     ctk_path_normal(arena, use->file, NULL));
        ctk_strings_add_once(arena, list, component->name);
    }
    const ctk_strings typed = ctk_json_strings(arena, document, "with_optional");
    CTK_EACH (name, typed)
        ctk_strings_add_once(arena, &optional, ctk_copy(arena, *name));
    ctk_strings_sort(&sure);
    ctk_strings_sort(&optional);
    if (sure.count)
        ctk_json_add_strings(document, "with", sure);
    cJSON_DeleteItemFromObjectCaseSensitive(document, "with_optional");
    if (optional.count)
        ctk_json_add_strings(document, "with_optional", optional);
    CTK_EACH (name, deps.linked_statically)
        if (ctk_strings_have(sure, *name) && !ctk_json_get(document, "static"))
            cJSON_AddTrueToObject(document, "static");
}

/* Only a manifest can tell a component that the table lacks from a typo. */
static bool check_components(const ctk_invocation *call, ctk_task_options options,
                             const ctk_project *project, ctk_error *err)
{
    ctk_task task;
    options.refresh = true;
    options.project = project;
    if (!ctk_task_open(call->arena, options, &task, err))
        return false;
    ctk_strings names = project->profile.with;
    ctk_strings_add_each_once(call->arena, &names, project->profile.with_optional);
    CTK_EACH (typed, names) {
        const char *name = ctk_copy_n(call->arena, *typed, strcspn(*typed, "="));
        if (!ctk_component_named(task.catalog.components, name))
            return ctk_task_plan(&task, err);
    }
    return true;
}

static bool check_call(const ctk_invocation *call, ctk_error *err)
{
    struct stat status;
    if (lstat(CTK_PROJECT_FILE, &status) == 0) {
        ctk_fail(err, CTK_USAGE, "%s already exists", CTK_PROJECT_FILE);
        return ctk_remedy(err, "change it with `ctk-sysroot add` and `remove`, or edit it");
    }
    if (ctk_cli_flag(call, "lock")) {
        ctk_fail(err, CTK_USAGE, "a lockfile does not hold the request that it was made from");
        return ctk_remedy(err, "give `init` that request; the versions in a ctk-sysroot.lock "
                               "beside the project file are kept");
    }
    return true;
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    const char *directory = ctk_absolute_path(arena, ".");
    cJSON *document;
    const ctk_task_options options = ctk_cli_task_options(call);
    if (!check_call(call, err) ||
        !(ctk_cli_flag(call, "ssh")
              ? start_from_board(call, &document, err)
              : start_from_profile(arena, &options.request, directory, &document, err)))
        return false;
    ctk_project project;
    if (!add_options(call, directory, document, err) ||
        !ctk_project_parse(arena, directory, ctk_bytes_of(ctk_json_text(arena, document)), &project,
                           err))
        return false;
    if (!ctk_cli_flag(call, "with"))
        propose_components(arena, &project, document);
    const ctk_bytes text = ctk_bytes_of(ctk_json_text(arena, document));
    if (!ctk_project_parse(arena, directory, text, &project, err) ||
        !check_components(call, options, &project, err) ||
        !ctk_output_file_write(project.file, text, err))
        return false;
    if (project.profile.l4t && !ctk_names_have(project.profile.with, "stock"))
        ctk_info("A project written on the board may also need `ctk-sysroot add stock`: the "
                 "development packages of a freshly flashed board (about 300 MB)");
    call->result = document;
    ctk_print("Wrote %s:\n%sNext, to write the lockfile and make the tree %s:\n  ctk-sysroot\n",
              project.file, text.data, project.boards.items->tree);
    return true;
}

static const ctk_option options[] = {
    {"ssh", 0, "DEST", "take the profile from this board", false},
    {0},
};

const ctk_command ctk_command_init = {
    .name = "init",
    .usage = "[REQUEST] [--ssh DEST]",
    .summary = "start a project: write the request to ctk-sysroot.json",
    .takes = CTK_TAKES_REQUEST | CTK_TAKES_JSON | CTK_ONLY_REPORTS,
    .options = options,
    .run = run,
};
