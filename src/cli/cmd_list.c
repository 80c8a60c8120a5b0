#include "cli.h"
#include "ctk/base/names.h"
#include "ctk/catalog/data.h"
#include "ctk/catalog/manifest.h"
#include "ctk/catalog/profile.h"
#include "ctk/plan/plan.h"

/* Each topic fills ROWS, which print as JSON or as a table of its columns. */
typedef struct {
    const char *name;
    const char *columns;
    bool (*fill)(const ctk_invocation *call, cJSON *rows, ctk_error *err);
} topic;

/* What a JetPack ships, where the profile says. */
static void add_stack(cJSON *row, const ctk_profile *profile)
{
    ctk_json_add_string(row, "l4t_suite",
                        profile->repositories.count ? profile->repositories.items->suite : NULL);
    cJSON *versions = ctk_must(cJSON_AddObjectToObject(row, "components"));
    CTK_EACH (source, profile->components)
        ctk_json_add_string(versions, source->name,
                            source->release ? source->release : source->version);
    ctk_json_add_strings(row, "unsure", profile->unsure);
}

static bool fill_profiles(const ctk_invocation *call, cJSON *rows, ctk_error *err)
{
    ctk_strings names = ctk_data_names(call->arena, "boards");
    CTK_EACH (name, names) {
        ctk_profile profile;
        if (!ctk_profile_load(call->arena, *name, &profile, err))
            return false;
        const cJSON *set = ctk_package_set(call->arena, profile.cuda);
        cJSON *row = ctk_json_append_object(rows);
        ctk_json_add_string(row, "name", profile.name);
        ctk_json_add_string(row, "target", profile.kind);
        ctk_json_add_string(row, "platform", profile.platform);
        ctk_json_add_string(row, "cuda", ctk_json_string_or(set, "version", profile.cuda));
        ctk_json_add_string(row, "os", profile.os);
        ctk_json_add_strings(row, "gpus", profile.gpus);
        ctk_json_add_string(row, "l4t", profile.l4t);
        ctk_json_add_string(row, "description", profile.description);
        add_stack(row, &profile);
    }
    return true;
}

static bool fill_components(const ctk_invocation *call, cJSON *rows, ctk_error *err)
{
    (void)err;
    ctk_components table = ctk_components_load(call->arena);
    CTK_EACH (component, table) {
        cJSON *row = ctk_json_append_object(rows);
        ctk_json_add_string(row, "name", component->name);
        ctk_json_add_string(row, "role", component->host ? "host" : "target");
        cJSON_AddBoolToObject(row, "base", component->base);
        ctk_json_add_string(row, "summary", component->summary);
        ctk_json_add_strings(row, "aliases", component->aliases);
    }
    return true;
}

static bool fill_systems(const ctk_invocation *call, cJSON *rows, ctk_error *err)
{
    ctk_strings names = ctk_data_names(call->arena, "os");
    CTK_EACH (name, names) {
        ctk_os os;
        if (!ctk_os_load(call->arena, *name, &os, err))
            return false;
        cJSON *row = ctk_json_append_object(rows);
        ctk_json_add_string(row, "name", *name);
        ctk_json_add_string(row, "glibc", os.glibc);
        ctk_json_add_string(row, "default_gcc", os.default_gcc);
        ctk_json_add_strings(row, "gcc", os.gcc);
    }
    return true;
}

/* The table needs no network; a source is asked only where the user points at one. */
static bool fill_releases(const ctk_invocation *call, cJSON *rows, ctk_error *err)
{
    ctk_catalog catalog;
    if (!ctk_catalog_open(call->arena, &call->sources, &catalog, err))
        return false;
    ctk_strings labels = ctk_release_labels(call->arena, catalog.releases);
    if (ctk_cli_flag(call, "mirror") || ctk_cli_flag(call, "remote")) {
        ctk_strings listed = ctk_redist_labels(&catalog, "cuda");
        if (!listed.count)
            ctk_warn("%s lists no releases, so these are the ones that this ctk-sysroot knows",
                     ctk_store_address(catalog.store, "nvidia", "compute/cuda/redist"));
        labels = listed.count ? listed : labels;
        ctk_store_commit(catalog.store);
    }
    CTK_EACH (label, labels) {
        ctk_release release = ctk_release_of(call->arena, catalog.releases, *label);
        cJSON *row = ctk_json_append_object(rows);
        ctk_json_add_string(row, "version", *label);
        if (release.assumed)
            continue;
        cJSON_AddBoolToObject(row, "tegra", release.tegra);
        ctk_json_add_string(row, "max_gcc", ctk_format(call->arena, "%u", release.max_gcc));
        ctk_json_add_strings(row, "gpus", release.gpus);
    }
    return true;
}

static bool fill_packages(const ctk_invocation *call, cJSON *rows, ctk_error *err)
{
    ctk_task task;
    ctk_packages found;
    if (!ctk_cli_open_profile(call, &task, err))
        return false;
    bool searched;
    do {
        /* A copy, so that another try starts without the indexes that this one read. */
        ctk_catalog catalog = task.catalog;
        searched =
            ctk_plan_search(&catalog, task.specs.items,
                            call->operands.count > 1 ? call->operands.items[1] : "", &found, err);
    } while (ctk_store_should_reread(task.catalog.store));
    if (!searched)
        return false;
    ctk_store_commit(task.catalog.store);
    CTK_EACH (package, found) {
        cJSON *row = ctk_json_append_object(rows);
        const char *text = ctk_stanza_field(call->arena, (*package)->stanza, "Description");
        ctk_json_add_string(row, "name", (*package)->name);
        ctk_json_add_string(row, "version", (*package)->version);
        ctk_json_add_string(row, "source", (*package)->index->source);
        ctk_json_add_string(row, "summary", ctk_copy_n(call->arena, text, strcspn(text, "\r\n")));
    }
    return true;
}

static const topic topics[] = {
    {"profiles", "name target cuda os gpus description", fill_profiles},
    {"components", "name role base summary", fill_components},
    {"releases", "version tegra max_gcc gpus", fill_releases},
    {"systems", "name glibc default_gcc gcc", fill_systems},
    {"packages", "name version summary", fill_packages},
};

/* The heading, for a NULL row. */
static const char *cell(ctk_arena *arena, const cJSON *row, const char *column)
{
    const cJSON *value = ctk_json_get(row, column);
    if (cJSON_IsArray(value))
        return ctk_join(arena, ctk_json_strings(arena, row, column), ",");
    if (cJSON_IsBool(value))
        return cJSON_IsTrue(value) ? "yes" : "no";
    return ctk_json_string_or(row, column, row ? "?" : column);
}

static void print_row(ctk_arena *arena, const cJSON *row, ctk_strings columns, const size_t *widths)
{
    for (size_t i = 0; i + 1 < columns.count; i++)
        ctk_print("%-*s  ", (int)widths[i], cell(arena, row, columns.items[i]));
    if (columns.count)
        ctk_print("%s\n", cell(arena, row, columns.items[columns.count - 1]));
}

static void print_table(ctk_arena *arena, const cJSON *rows, ctk_strings columns)
{
    size_t *widths = ctk_alloc(arena, columns.count, sizeof *widths);
    const cJSON *row;
    for (size_t i = 0; i < columns.count; i++) {
        widths[i] = strlen(columns.items[i]);
        cJSON_ArrayForEach (row, rows) {
            size_t size = strlen(cell(arena, row, columns.items[i]));
            widths[i] = size > widths[i] ? size : widths[i];
        }
    }
    if (rows->child)
        print_row(arena, NULL, columns, widths);
    cJSON_ArrayForEach (row, rows)
        print_row(arena, row, columns, widths);
}

/* Only packages depend on a request. */
static bool check_call(const ctk_invocation *call, const topic *t, ctk_error *err)
{
    if (t->fill == fill_packages)
        return true;
    if (call->operands.count > 1)
        return ctk_fail(err, CTK_USAGE, "unexpected argument '%s'", call->operands.items[1]);
    if (!ctk_cli_profile_document(call)->child && !ctk_cli_flag(call, "profile") &&
        !ctk_cli_flag(call, "target") && !ctk_cli_flag(call, "lock"))
        return true;
    ctk_fail(err, CTK_USAGE, "`list %s` takes no request", t->name);
    return ctk_remedy(err, "`ctk-sysroot plan REQUEST` shows what a request gives");
}

static bool print_topic(const ctk_invocation *call, const topic *t, ctk_error *err)
{
    cJSON *rows = ctk_json_own(call->arena, cJSON_CreateArray());
    if (!check_call(call, t, err) || !t->fill(call, rows, err))
        return false;
    cJSON_AddItemReferenceToObject(call->result, t->name, rows);
    print_table(call->arena, rows, ctk_split(call->arena, t->columns, " "));
    return true;
}

static bool run(ctk_invocation *call, ctk_error *err)
{
    ctk_strings known = {0};
    for (size_t i = 0; i < CTK_COUNT(topics); i++) {
        if (ctk_same_name(topics[i].name, call->operands.items[0]))
            return print_topic(call, &topics[i], err);
        CTK_PUSH(call->arena, known, topics[i].name);
    }
    return ctk_fail_unknown(err, "list", call->operands.items[0], known);
}

static const ctk_option options[] = {
    {"remote", 0, NULL, "list the releases that NVIDIA's server has now", false},
    {0},
};

const ctk_command ctk_command_list = {
    .name = "list",
    .usage = "profiles|components|releases|systems|packages [PATTERN]",
    .summary = "list available profiles, components, CUDA releases, systems or OS packages",
    .takes = CTK_TAKES_JSON | CTK_TAKES_REQUEST,
    .options = options,
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
