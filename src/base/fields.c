/* Copying between JSON objects and structs. */
#include "ctk/base/schema.h"

typedef CTK_VECTOR(char) any_vector;

static void read_items(ctk_arena *arena, const ctk_field *field, const cJSON *list, void *member)
{
    any_vector vector = {0};
    const cJSON *entry;
    cJSON_ArrayForEach (entry, list) {
        vector.items =
            ctk_vector_room(arena, vector.items, vector.count, &vector.capacity, field->item_size);
        void *item = vector.items + vector.count++ * field->item_size;
        if (field->type == CTK_FIELD_NAMED)
            *(const char **)item = entry->string;
        ctk_fields_read(arena, field->fields, entry, item);
    }
    memcpy(member, &vector, sizeof vector);
}

static void read_member(ctk_arena *arena, const ctk_field *field, const cJSON *object, void *member)
{
    const cJSON *value = ctk_json_get(object, field->key);
    if (field->type == CTK_FIELD_OBJECT) {
        ctk_fields_read(arena, field->fields, value, member);
    } else if (field->fields) {
        read_items(arena, field, value, member);
    } else if (field->type == CTK_FIELD_DIGEST) {
        ctk_digest_parse(ctk_json_string_or(object, field->key, ""), member);
    } else if (field->type == CTK_FIELD_NUMBER) {
        ctk_json_u64(object, field->key, member);
    } else if (field->type == CTK_FIELD_FLAG) {
        *(bool *)member = cJSON_IsTrue(value);
    } else if (field->type == CTK_FIELD_TEXTS || field->type == CTK_FIELD_WORDS) {
        ctk_strings *list = member;
        *list = ctk_json_strings(arena, object, field->key);
        if (value && !list->items)
            list->items = CTK_NEW(arena, const char *);
    } else {
        *(const char **)member = ctk_json_string_or(object, field->key, field->fallback);
    }
}

void ctk_fields_read(ctk_arena *arena, const ctk_field *fields, const cJSON *object, void *record)
{
    for (const ctk_field *field = fields; field->key; field++)
        if (field->is_kept)
            read_member(arena, field, object, (char *)record + field->offset);
}

static void write_items(const ctk_field *field, const void *member, cJSON *object)
{
    any_vector vector;
    memcpy(&vector, member, sizeof vector);
    const bool named = field->type == CTK_FIELD_NAMED;
    cJSON *list = named ? cJSON_AddObjectToObject(object, field->key)
                        : cJSON_AddArrayToObject(object, field->key);
    for (size_t i = 0; i < vector.count; i++) {
        const void *item = vector.items + i * field->item_size;
        ctk_fields_write(field->fields, item,
                         named ? cJSON_AddObjectToObject(list, *(const char *const *)item)
                               : ctk_json_append_object(list));
    }
}

static void write_member(const ctk_field *field, const void *member, cJSON *object)
{
    const bool always = field->use != CTK_OPTIONAL;
    if (field->item_size) {
        write_items(field, member, object);
    } else if (field->type == CTK_FIELD_DIGEST) {
        if (always || ((const ctk_digest *)member)->hex[0])
            ctk_json_add_string(object, field->key, ((const ctk_digest *)member)->hex);
    } else if (field->type == CTK_FIELD_NUMBER) {
        ctk_json_add_u64(object, field->key, *(const uint64_t *)member);
    } else if (field->type == CTK_FIELD_FLAG) {
        if (always || *(const bool *)member)
            cJSON_AddBoolToObject(object, field->key, *(const bool *)member);
    } else if (field->type == CTK_FIELD_TEXTS || field->type == CTK_FIELD_WORDS) {
        if (always || ((const ctk_strings *)member)->items)
            ctk_json_add_strings(object, field->key, *(const ctk_strings *)member);
    } else if (always || !ctk_equal(*(const char *const *)member, field->fallback)) {
        ctk_json_add_string(object, field->key, *(const char *const *)member);
    }
}

void ctk_fields_write(const ctk_field *fields, const void *record, cJSON *object)
{
    for (const ctk_field *field = fields; field->key; field++)
        write_member(field, (const char *)record + field->offset, object);
}
