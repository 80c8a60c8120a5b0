#include "cli.h"
#include "ctk/base/names.h"
#include "ctk/deps/deps.h"
#include "ctk/deps/ros_packages.h"

static bool list_packages(const ctk_invocation *call, ctk_error *err)
{
    ctk_task task;
    ctk_ros_packages found;
    if (!ctk_cli_open_profile(call, &task, err) ||
        !ctk_ros_packages_find(&task.catalog, task.specs.items, call->operands,
                               ctk_cli_values(call, "rosdep"), &found, err))
        return false;
    if (!found.workspace.files)
        ctk_warn("found no package.xml to read");
    ctk_json_add_strings(call->result, "packages", found.packages);
    ctk_json_add_strings(call->result, "workspace", found.workspace.packages);
    cJSON *unmapped = cJSON_AddArrayToObject(call->result, "unmapped");
    CTK_EACH (entry, found.unmapped) {
        cJSON *item = ctk_json_append_object(unmapped);
        ctk_json_add_string(item, "key", entry->key.name);
        ctk_json_add_string(item, "file", entry->key.file);
        ctk_json_add_u64(item, "line", entry->key.line);
        ctk_json_add_string(item, "cause", entry->cause);
        ctk_warn("%s:%u: no package for the key '%s': %s", entry->key.file, entry->key.line,
                 entry->key.name, entry->cause);
    }
    ctk_print("%s\n", ctk_join(call->arena, found.packages, ","));
    if (!found.unresolved)
        return true;
    ctk_fail(err, found.lacks_source ? CTK_UNREACHABLE : CTK_FAILED,
             "the list is incomplete, since %zu of the keys could not be resolved",
             found.unresolved);
    return ctk_remedy(err, "add a key's source to the workspace, or give it a rule in a file for "
                           "--rosdep; `KEY: {'*': []}` skips it");
}

static void add_list(const ctk_invocation *call, const char *label, ctk_strings names)
{
    const char *only = ctk_cli_value(call, "only");
    ctk_json_add_strings(call->result, label, names);
    if (!only)
        ctk_print("%s:%s", label, names.count ? " " : "");
    if (!only || ctk_equal(only, label))
        ctk_print("%s\n", ctk_join(call->arena, names, ","));
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    const char *only = ctk_cli_value(call, "only");
    ctk_strings lists = CTK_ARGV(arena, "build", "run", "packages");
    if (only && !ctk_strings_have(lists, only))
        return ctk_fail_unknown(err, "list", only, lists);
    if (ctk_equal(only, "packages"))
        return list_packages(call, err);
    if (ctk_cli_flag(call, "rosdep")) {
        ctk_fail(err, CTK_USAGE, "--rosdep applies only to the list of packages");
        return ctk_remedy(err, "add --only packages");
    }
    ctk_deps deps = {0};
    if (!ctk_deps_find(arena, call->operands, &deps, err))
        return false;
    if (!deps.files)
        ctk_warn("found no source, build file or binary to read");
    if (deps.linked_statically.count)
        ctk_note("assemble with --static, for the static libraries of %s",
                 ctk_join(arena, deps.linked_statically, ", "));
    add_list(call, "build", deps.build);
    add_list(call, "run", deps.run);
    ctk_json_add_strings(call->result, "static", deps.linked_statically);
    cJSON *uses = cJSON_AddArrayToObject(call->result, "uses");
    CTK_EACH (use, deps.uses) {
        cJSON *item = ctk_json_append_object(uses);
        ctk_json_add_string(item, "component", use->component);
        ctk_json_add_string(item, "file", use->file);
        ctk_json_add_u64(item, "line", use->line);
        ctk_json_add_string(item, "text", use->text);
        ctk_debug("%s%s: %s: %s", use->file, use->line ? ctk_format(arena, ":%u", use->line) : "",
                  use->component, use->text);
    }
    return true;
}

static const ctk_option options[] = {
    {"only", 0, "build|run|packages", "print only this list, for --with or --package", false},
    {"rosdep", 0, "FILE|URL", "map the keys of package.xml by these rules first", true},
    {0},
};

const ctk_command ctk_command_deps = {
    .name = "deps",
    .usage = "PATH... [--only packages [REQUEST]]",
    .summary = "list the components that sources or binaries use, or a ROS workspace's packages",
    .takes = CTK_TAKES_JSON | CTK_TAKES_REQUEST,
    .options = options,
    .min_operands = 1,
    .max_operands = CTK_ANY_NUMBER,
    .run = run,
};
