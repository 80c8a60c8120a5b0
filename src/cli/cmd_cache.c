#include "cli.h"
#include "ctk/base/names.h"
#include "ctk/shell/enter.h"
#include "ctk/store/cache_prune.h"

#include <stdlib.h>
#include <strings.h>

static const ctk_option options[] = {
    {"older-than", 0, "AGE", "prune entries unused for this long, such as 30d or 12h", false},
    {"max-size", 0, "SIZE", "prune least recently used entries to this size, such as 2G", false},
    {"dry-run", 'n', NULL, "show what prune would remove, without removing it", false},
    {"layers", 0, NULL, "the shell's layers instead; prune removes those whose tree is gone",
     false},
    {0},
};

typedef struct {
    const char *suffix;
    double factor;
} unit;

static const unit age_units[] = {
    {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 86400}, {"w", 604800}, {0},
};

static const unit size_units[] = {
    {"", 1},         {"B", 1},        {"k", 1e3},      {"kB", 1e3},     {"M", 1e6},
    {"MB", 1e6},     {"G", 1e9},      {"GB", 1e9},     {"T", 1e12},     {"TB", 1e12},
    {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {0},
};

static bool read_limit(const ctk_invocation *call, const char *name, const unit *units,
                       const char *examples, uint64_t *limit, ctk_error *err)
{
    const char *text = ctk_cli_value(call, name);
    *limit = UINT64_MAX;
    if (!text)
        return true;
    size_t digits = strspn(text, "0123456789.");
    char *end = NULL;
    double number = strtod(text, &end);
    for (const unit *u = units; digits && end == text + digits && u->suffix; u++)
        if (strcasecmp(end, u->suffix) == 0 && number * u->factor < 0x1p63) {
            *limit = (uint64_t)(number * u->factor);
            return true;
        }
    ctk_fail(err, CTK_USAGE, "--%s cannot be '%s'", name, text);
    return ctk_remedy(err, "give a number and a unit, such as %s", examples);
}

static uint64_t size_of(ctk_cache_items items)
{
    uint64_t size = 0;
    CTK_EACH (item, items)
        size += item->size;
    return size;
}

static const char *summary_of(ctk_arena *arena, ctk_cache_items items)
{
    return ctk_format(arena, "%zu item%s, %s", items.count, items.count == 1 ? "" : "s",
                      ctk_human_size(arena, size_of(items)));
}

static void add_items(const ctk_invocation *call, const char *key, ctk_cache_items items,
                      bool shown)
{
    cJSON *array = cJSON_AddArrayToObject(call->result, key);
    CTK_EACH (item, items) {
        char used[32] = "";
        struct tm parts;
        if (gmtime_r(&item->used, &parts))
            strftime(used, sizeof used, "%Y-%m-%dT%H:%M:%SZ", &parts);
        cJSON *object = ctk_json_append_object(array);
        ctk_json_add_string(object, "kind", item->kind);
        ctk_json_add_string(object, "name", item->name);
        ctk_json_add_string(object, "path", item->path);
        ctk_json_add_u64(object, "size", item->size);
        ctk_json_add_string(object, "used", used);
        if (shown)
            ctk_print("%s  %9s  %-9s  %s\n", used, ctk_human_size(call->arena, item->size),
                      item->kind, item->name);
    }
}

static bool list(ctk_invocation *call, const char *directory, ctk_error *err)
{
    ctk_cache_items items;
    if (ctk_cli_flag(call, "layers"))
        items = ctk_shell_layers(call->arena);
    else if (!ctk_cache_list(call->arena, directory, &items, err))
        return false;
    ctk_json_add_u64(call->result, "size", size_of(items));
    add_items(call, "items", items, true);
    ctk_print("%s, in %s\n", summary_of(call->arena, items), directory);
    return true;
}

static bool prune(ctk_invocation *call, const char *directory, ctk_error *err)
{
    ctk_arena *arena = call->arena;
    ctk_prune_options limits = {.dry_run = ctk_cli_flag(call, "dry-run")};
    if (!ctk_cli_excludes(call, "max-size", "layers", err) ||
        !read_limit(call, "older-than", age_units, "30d, 12h or 2w", &limits.max_age, err) ||
        !read_limit(call, "max-size", size_units, "2G, 500M or 1.5GiB", &limits.max_size, err))
        return false;
    if (limits.max_age == UINT64_MAX && limits.max_size == UINT64_MAX)
        limits.max_age = 0;
    ctk_prune_report report;
    const bool layers = ctk_cli_flag(call, "layers");
    if (!(layers ? ctk_shell_prune_layers(arena, &limits, &report, err)
                 : ctk_cache_prune(arena, directory, &limits, &report, err)))
        return false;
    ctk_json_add_u64(call->result, "freed", size_of(report.removed));
    ctk_json_add_u64(call->result, "size", report.size_left);
    add_items(call, "removed", report.removed, limits.dry_run || layers);
    add_items(call, "in_use", report.in_use, false);
    ctk_print("%s %s; %s is left\n", limits.dry_run ? "Would remove" : "Removed",
              summary_of(arena, report.removed), ctk_human_size(arena, report.size_left));
    if (report.in_use.count && !ctk_cli_flag(call, "json"))
        ctk_note("kept what another run is using: %s", summary_of(arena, report.in_use));
    return true;
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    const char *action = call->operands.items[0];
    ctk_strings actions = CTK_ARGV(call->arena, "list", "prune", "dir");
    if (!ctk_strings_have(actions, action))
        return ctk_fail_unknown(err, "cache command", action, actions);
    for (const ctk_option *option = options; option->name; option++)
        if (ctk_cli_flag(call, option->name) && !ctk_equal(action, "prune") &&
            !ctk_equal(option->name, "layers"))
            return ctk_fail(err, CTK_USAGE, "--%s is for `cache prune` only", option->name);
    const char *directory = ctk_cli_flag(call, "layers")
                                ? ctk_shell_layers_directory(call->arena)
                                : ctk_cache_directory(call->arena, ctk_cli_value(call, "cache"));
    if (ctk_equal(action, "dir"))
        ctk_print("%s\n", directory);
    else if (!(ctk_equal(action, "list") ? list : prune)(call, directory, err))
        return false;
    ctk_json_add_string(call->result, "dir", directory);
    return true;
}

const ctk_command ctk_command_cache = {
    .name = "cache",
    .usage = "list|prune|dir",
    .summary = "list the cache, prune it (all of it by default), or print its path",
    .takes = CTK_TAKES_JSON | CTK_TAKES_CACHE,
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
