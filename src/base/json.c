#include "ctk/base/json.h"

#include <stdlib.h>

/* Whole numbers up to here are exact in a double, and cJSON prints them without an exponent. */
#define MAX_EXACT 999999999999999.0

static void delete_document(void *document)
{
    cJSON_Delete(document);
}

cJSON *ctk_json_own(ctk_arena *arena, cJSON *document)
{
    ctk_arena_defer(arena, delete_document, ctk_must(document));
    return document;
}

cJSON *ctk_json_new_object(ctk_arena *arena)
{
    return ctk_json_own(arena, cJSON_CreateObject());
}

const char *ctk_json_text(ctk_arena *arena, const cJSON *value)
{
    char *printed = ctk_must(cJSON_Print(value));
    /* cJSON indents with tabs and puts one after each colon; within strings they are escaped. */
    const char *text = ctk_replace(arena, ctk_replace(arena, printed, ":\t", ": "), "\t", "  ");
    cJSON_free(printed);
    return ctk_format(arena, "%s\n", text);
}

const cJSON *ctk_json_get(const cJSON *object, const char *key)
{
    const cJSON *item =
        cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

const char *ctk_json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(ctk_json_get(object, key));
}

const char *ctk_json_string_or(const cJSON *object, const char *key, const char *fallback)
{
    const char *text = ctk_json_string(object, key);
    return text ? text : fallback;
}

bool ctk_json_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(ctk_json_get(object, key));
}

bool ctk_json_u64(const cJSON *object, const char *key, uint64_t *value)
{
    const cJSON *item = ctk_json_get(object, key);
    *value = 0;
    if (item && cJSON_IsString(item))
        return ctk_parse_u64(item->valuestring, value) && (double)*value <= MAX_EXACT;
    if (!item || !cJSON_IsNumber(item) ||
        !(item->valuedouble >= 0 && item->valuedouble <= MAX_EXACT))
        return false;
    *value = (uint64_t)item->valuedouble;
    return (double)*value == item->valuedouble;
}

ctk_strings ctk_json_strings(ctk_arena *arena, const cJSON *object, const char *key)
{
    ctk_strings list = {0};
    const cJSON *array = ctk_json_get(object, key);
    const cJSON *item;
    cJSON_ArrayForEach (item, array)
        if (cJSON_IsArray(array) && cJSON_IsString(item))
            CTK_PUSH(arena, list, item->valuestring);
    return list;
}

bool ctk_json_matches(const cJSON *object, const char *key, const char *text)
{
    const cJSON *item, *patterns = ctk_json_get(object, key);
    cJSON_ArrayForEach (item, patterns)
        if (cJSON_IsString(item) && ctk_glob(item->valuestring, text))
            return true;
    return false;
}

ctk_strings ctk_json_keys(ctk_arena *arena, const cJSON *object)
{
    ctk_strings keys = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, object)
        if (item->string)
            CTK_PUSH(arena, keys, item->string);
    return keys;
}

void ctk_json_add_string(cJSON *object, const char *key, const char *text)
{
    ctk_must(text ? cJSON_AddStringToObject(object, key, text)
                  : cJSON_AddNullToObject(object, key));
}

void ctk_json_add_u64(cJSON *object, const char *key, uint64_t value)
{
    ctk_must(cJSON_AddNumberToObject(object, key, (double)value));
}

void ctk_json_add_strings(cJSON *object, const char *key, ctk_strings list)
{
    cJSON *array = ctk_must(cJSON_AddArrayToObject(object, key));
    CTK_EACH (item, list)
        cJSON_AddItemToArray(array, ctk_must(cJSON_CreateString(*item)));
}

cJSON *ctk_json_append_object(cJSON *array)
{
    cJSON *object = ctk_must(cJSON_CreateObject());
    cJSON_AddItemToArray(array, object);
    return object;
}
