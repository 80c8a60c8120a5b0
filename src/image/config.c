#include "internal.h"

/* What engines give a container whose image sets none. */
#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static cJSON *put(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, ctk_must(value));
    return value;
}

static void put_string(cJSON *object, const char *key, const char *text)
{
    put(object, key, cJSON_CreateString(text));
}

static void put_strings(cJSON *object, const char *key, ctk_strings list)
{
    if (list.count)
        put(object, key, cJSON_CreateStringArray(list.items, (int)list.count));
}

/* These two make the member where it is missing, or null as Go's programs write it. */
static cJSON *object_at(cJSON *object, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsObject(member) ? member : put(object, key, cJSON_CreateObject());
}

static cJSON *array_at(cJSON *object, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsArray(member) ? member : put(object, key, cJSON_CreateArray());
}

static bool set_environment(const ctk_base_image *base, cJSON *settings,
                            const ctk_image_contents *contents, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *path = ctk_base_image_variable(base, "PATH"), *first = contents->program_directory;
    if (first && ctk_strings_have(ctk_split(&arena, path, ":"), first)) {
        ctk_fail(err, CTK_USAGE, "the base already has a tree in %s",
                 ctk_path_parent(&arena, first));
        return ctk_remedy(err, "two trees would mix there; give the image that it was stacked on");
    }
    ctk_strings own = {0}, replaced = {0}, all = {0};
    if (first)
        CTK_PUSH(&arena, own, ctk_format(&arena, "PATH=%s:%s", first, *path ? path : DEFAULT_PATH));
    ctk_strings_add_each_once(&arena, &own, contents->environment);
    CTK_EACH (variable, own)
        CTK_PUSH(&arena, replaced,
                 ctk_format(&arena, "%.*s=*", (int)strcspn(*variable, "="), *variable));
    const ctk_strings inherited = ctk_json_strings(&arena, settings, "Env");
    CTK_EACH (variable, inherited)
        if (!ctk_strings_match(replaced, *variable))
            CTK_PUSH(&arena, all, *variable);
    ctk_strings_append(&arena, &all, own);
    put_strings(settings, "Env", all);
    return true;
}

/* A history is optional, but docker refuses one that does not account for every layer. */
static void complete_history(cJSON *history, int layers)
{
    const cJSON *step;
    cJSON_ArrayForEach (step, history)
        layers -= !ctk_json_flag(step, "empty_layer");
    for (; layers > 0; layers--)
        put_string(ctk_json_append_object(history), "created", CTK_FIXED_DATE);
}

bool ctk_config_prepare(const ctk_base_image *base, const ctk_image_contents *contents,
                        ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    cJSON *config = base->config;
    if (!ctk_json_string(config, "created"))
        put_string(config, "created", CTK_FIXED_DATE);
    put_string(config, "architecture", ctk_debian_architecture(contents->arch));
    put_string(config, "os", "linux");
    cJSON *settings = object_at(config, "config");
    if (!set_environment(base, settings, contents, err))
        return false;
    cJSON *labels = object_at(settings, "Labels");
    CTK_EACH (label, contents->labels)
        put_string(labels, ctk_copy_n(&arena, *label, strcspn(*label, "=")),
                   strchr(*label, '=') + 1);
    /* The base's command would become the arguments of the new entry point. */
    if (contents->entrypoint.count)
        cJSON_DeleteItemFromObjectCaseSensitive(settings, "Cmd");
    put_strings(settings, "Entrypoint", contents->entrypoint);
    put_strings(settings, "Cmd", contents->command);
    cJSON *rootfs = object_at(config, "rootfs");
    put_string(rootfs, "type", "layers");
    int layers = cJSON_GetArraySize(array_at(rootfs, "diff_ids"));
    complete_history(array_at(config, "history"), layers);
    return true;
}

void ctk_config_add_layer(cJSON *config, const ctk_image_blob *layer)
{
    CTK_SCOPED_ARENA(arena);
    cJSON_AddItemToArray(array_at(object_at(config, "rootfs"), "diff_ids"),
                         ctk_must(cJSON_CreateString(layer->digest)));
    cJSON *step = ctk_json_append_object(array_at(config, "history"));
    put_string(step, "created", ctk_json_string(config, "created"));
    put_string(step, "created_by", ctk_format(&arena, "ctk-sysroot image: %s", layer->name));
}
