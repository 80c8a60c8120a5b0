#include "cli.h"

/* Between the names of components or packages. */
static const char list_separators[] = ",; \t\n";

static const char *profile_key(const char *option)
{
    if (ctk_equal(option, "gpu"))
        return "gpus";
    if (ctk_equal(option, "package"))
        return "packages";
    return ctk_equal(option, "with-optional") ? "with_optional" : option;
}

cJSON *ctk_cli_profile_document(const ctk_invocation *call)
{
    cJSON *document = ctk_json_new_object(call->arena);
    for (const ctk_option *option = ctk_profile_options; option->name; option++) {
        const char *key = profile_key(option->name);
        const ctk_strings values = ctk_cli_values(call, option->name);
        /* A board's name can hold spaces. */
        const ctk_strings items =
            ctk_request_items(call->arena, values, ctk_equal(key, "gpus") ? ",;" : list_separators);
        if (option->repeatable && items.count)
            ctk_json_add_strings(document, key, items);
        else if (!option->value && values.count)
            cJSON_AddTrueToObject(document, key);
        else if (!option->repeatable && values.count)
            ctk_json_add_string(document, key, values.items[0]);
    }
    return document;
}

static bool refuse_with_lock(const char *option, const char *file, ctk_error *err)
{
    ctk_fail(err, CTK_USAGE, "--%s cannot change what the lockfile %s says", option, file);
    return ctk_remedy(err, "leave it out, or write a new lockfile with `ctk-sysroot lock`");
}

/* --host and --target may stand beside a lock that they agree with. */
static bool check_agrees(const ctk_invocation *call, const ctk_task *task, ctk_error *err)
{
    if (ctk_cli_flag(call, "profile"))
        return refuse_with_lock("profile", task->options.lock_file, err);
    for (const ctk_option *option = ctk_profile_options; option->name; option++)
        if (ctk_cli_flag(call, option->name))
            return refuse_with_lock(option->name, task->options.lock_file, err);
    const char *host = ctk_cli_value(call, "host");
    if (host && !ctk_host_name(call->arena, host, &host, err))
        return false;
    ctk_strings kinds = {0};
    CTK_EACH (target, task->lock.targets) {
        CTK_PUSH(call->arena, kinds, target->kind);
        if (host && !ctk_equal(host, target->host))
            return refuse_with_lock("host", task->options.lock_file, err);
    }
    ctk_strings targets = ctk_cli_values(call, "target");
    CTK_EACH (typed, targets) {
        const cJSON *kind = ctk_target_kind(call->arena, *typed, err);
        if (!kind)
            return false;
        if (!ctk_strings_have(kinds, ctk_json_string(kind, "name")))
            return refuse_with_lock("target", task->options.lock_file, err);
    }
    return true;
}

ctk_task_options ctk_cli_task_options(const ctk_invocation *call)
{
    return (ctk_task_options){
        .command = call->command->name,
        .request.host = ctk_cli_value(call, "host"),
        .request.targets = ctk_cli_values(call, "target"),
        .request.profiles = ctk_cli_values(call, "profile"),
        .request.overrides = ctk_cli_profile_document(call),
        .names = ctk_request_items(call->arena, call->operands, list_separators),
        .store = call->sources,
        .output = ctk_cli_value(call, "output"),
        .refresh = ctk_cli_flag(call, "refresh"),
        .locked = ctk_cli_flag(call, "locked"),
        .force = ctk_cli_flag(call, "force"),
    };
}

bool ctk_cli_open_task(const ctk_invocation *call, ctk_task *task, ctk_error *err)
{
    ctk_task_options options = ctk_cli_task_options(call);
    options.lock_file = ctk_cli_value(call, "lock");
    options.store.copy = ctk_cli_flag(call, "copy");
    return ctk_task_open(call->arena, options, task, err) &&
           (!options.lock_file || check_agrees(call, task, err));
}

bool ctk_cli_open_profile(const ctk_invocation *call, ctk_task *task, ctk_error *err)
{
    if (!ctk_task_open(call->arena, ctk_cli_task_options(call), task, err))
        return false;
    if ((task->specs.count == 1 || task->project) && !ctk_cli_flag(call, "lock"))
        return true;
    ctk_fail(err, CTK_USAGE, "`%s` reads the package indexes of one profile", call->command->name);
    return ctk_remedy(err, "give one --profile or --target, or none in a project");
}

const char *ctk_cli_describe_target(ctk_arena *arena, const ctk_target *target)
{
    const char *system = target->os ? ctk_format(arena, "%s, gcc %s", target->os, target->gcc)
                                    : "the compiler on PATH";
    return ctk_format(arena, "%s: CUDA %s for %s (%s), %s%s, hosted on %s", target->name,
                      target->cuda, target->platform, ctk_join(arena, target->gpus, ", "), system,
                      target->rootfs ? ", a board's own root" : "", target->host);
}
