#include "ctk/base/schema.h"

#include "ctk/base/names.h"
#include "ctk/base/path.h"
#include "ctk/base/version.h"

#include <inttypes.h>

typedef struct {
    ctk_arena *arena;
    const ctk_schema *schema;
    ctk_bytes text;
    const char *name;
    ctk_error *err;
} checker;

static const char *const expectations[] = {
    [CTK_FIELD_TEXT] = "text in double quotes",
    [CTK_FIELD_WORD] = "a name of letters, digits and . _ + ~ -",
    [CTK_FIELD_PATH] = "a relative path that does not leave its directory",
    [CTK_FIELD_SUITE] = "a name, or a path that does not leave its directory",
    [CTK_FIELD_DOTTED] = "a version in double quotes, such as \"12.4\"",
    [CTK_FIELD_DIGEST] = "a SHA-256 of 64 hexadecimal digits",
    [CTK_FIELD_NUMBER] = "a whole number",
    [CTK_FIELD_FLAG] = "true or false",
    [CTK_FIELD_TEXTS] = "a list of texts, [\"a\", \"b\"]",
    [CTK_FIELD_WORDS] = "a list of names made of letters, digits and . _ + ~ -",
    [CTK_FIELD_OBJECT] = "an object, {...}",
    [CTK_FIELD_OBJECTS] = "a list of objects, [{...}]",
    [CTK_FIELD_NAMED] = "an object of named objects, {\"name\": {...}}",
};

static bool check_object(const checker *c, cJSON *object, const ctk_field *fields);

static bool fail_at(const checker *c, const char *key)
{
    return ctk_context(c->err, "%s:%u", c->name, key ? ctk_json_line_of(c->text, key) : 1);
}

static bool is_word(const char *text)
{
    return text && text[0] != '.' && text[0] != '-' && ctk_is_word(text, "._+~-");
}

/* Changes a node in place, so that it keeps its key and its position. */
static void become(cJSON *item, cJSON *value)
{
    cJSON old = *item;
    item->type = value->type;
    item->child = value->child;
    item->valuestring = value->valuestring;
    value->type = old.type;
    value->child = old.child;
    value->valuestring = old.valuestring;
    cJSON_Delete(value);
}

static void number_to_text(const checker *c, cJSON *item)
{
    if (cJSON_IsNumber(item))
        become(item, ctk_must(cJSON_CreateString(ctk_format(c->arena, "%g", item->valuedouble))));
}

static bool fits_list(const checker *c, cJSON *list, bool words)
{
    number_to_text(c, list);
    if (cJSON_IsString(list)) {
        ctk_strings pieces = ctk_split(c->arena, list->valuestring, ",");
        become(list, ctk_must(cJSON_CreateArray()));
        CTK_EACH (piece, pieces)
            cJSON_AddItemToArray(list, ctk_must(cJSON_CreateString(ctk_trim(c->arena, *piece))));
    }
    cJSON *item;
    cJSON_ArrayForEach (item, list) {
        number_to_text(c, item);
        if (!cJSON_IsString(item) || (words && !is_word(item->valuestring)))
            return false;
    }
    return cJSON_IsArray(list);
}

static bool holds_objects(const cJSON *container)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, container)
        if (!cJSON_IsObject(item) || (item->string && !is_word(item->string)))
            return false;
    return true;
}

static bool fits(const checker *c, const cJSON *object, cJSON *item, ctk_field_type type)
{
    uint64_t number;
    ctk_digest digest;
    if (type == CTK_FIELD_DOTTED && ctk_json_u64(object, item->string, &number))
        number_to_text(c, item);
    const char *text = cJSON_GetStringValue(item);
    switch (type) {
    case CTK_FIELD_TEXT:
        return text != NULL;
    case CTK_FIELD_WORD:
        return is_word(text);
    case CTK_FIELD_PATH:
        return text && ctk_path_is_confined(text);
    case CTK_FIELD_SUITE:
        return text && (ctk_equal(text, "/") || ctk_path_is_confined(text + (*text == '/')));
    case CTK_FIELD_DOTTED:
        return text && ctk_version_is_dotted(text);
    case CTK_FIELD_DIGEST:
        return text && ctk_digest_parse(text, &digest);
    case CTK_FIELD_NUMBER:
        return ctk_json_u64(object, item->string, &number);
    case CTK_FIELD_FLAG:
        return cJSON_IsBool(item);
    case CTK_FIELD_TEXTS:
    case CTK_FIELD_WORDS:
        return fits_list(c, item, type == CTK_FIELD_WORDS);
    case CTK_FIELD_OBJECT:
        return cJSON_IsObject(item);
    case CTK_FIELD_OBJECTS:
        return cJSON_IsArray(item) && holds_objects(item);
    case CTK_FIELD_NAMED:
        return cJSON_IsObject(item) && holds_objects(item);
    }
    return false;
}

static const ctk_field *field_for(const checker *c, const ctk_field *fields, const char *key)
{
    for (const ctk_field *field = fields; field->key; field++)
        if (ctk_same_name(field->key, key))
            return field;
    ctk_strings known = {0};
    for (const ctk_field *field = fields; field->key; field++)
        CTK_PUSH(c->arena, known, field->key);
    ctk_fail_unknown(c->err, ctk_format(c->arena, "%s key", c->schema->kind), key, known);
    fail_at(c, key);
    return NULL;
}

static bool check_member(const checker *c, cJSON *object, cJSON *item, const ctk_field *fields)
{
    const ctk_field *field = field_for(c, fields, item->string);
    if (!field)
        return false;
    const char *typed = ctk_copy(c->arena, item->string);
    cJSON_free(item->string);
    item->string = ctk_must(strdup(field->key));
    if (cJSON_GetObjectItemCaseSensitive(object, field->key) != item) {
        ctk_fail(c->err, CTK_USAGE, "\"%s\" is given twice", field->key);
        ctk_remedy(c->err, "keep one of them");
        return fail_at(c, typed);
    }
    if (cJSON_IsNull(item))
        return true;
    if (!fits(c, object, item, field->type)) {
        const char *text = cJSON_GetStringValue(item);
        ctk_fail(c->err, CTK_USAGE, "\"%s\" must be %s%s", field->key, expectations[field->type],
                 text ? ctk_format(c->arena, ", and is '%s'", text) : "");
        return fail_at(c, typed);
    }
    if (field->type == CTK_FIELD_OBJECT)
        return check_object(c, item, field->fields);
    for (cJSON *child = field->fields ? item->child : NULL; child; child = child->next)
        if (!check_object(c, child, field->fields))
            return false;
    return true;
}

static bool check_object(const checker *c, cJSON *object, const ctk_field *fields)
{
    for (cJSON *item = object->child; item; item = item->next)
        if (!check_member(c, object, item, fields))
            return false;
    for (const ctk_field *field = fields; field->key; field++) {
        if (field->use == CTK_REQUIRED && !ctk_json_get(object, field->key)) {
            ctk_fail(c->err, CTK_USAGE, "the key \"%s\" is missing", field->key);
            ctk_remedy(c->err, "add it, as %s", expectations[field->type]);
            return fail_at(c, object->child ? object->child->string : object->string);
        }
    }
    return true;
}

bool ctk_schema_read(ctk_arena *arena, const ctk_schema *schema, ctk_bytes text, const char *name,
                     cJSON **document, ctk_error *err)
{
    if (!ctk_json_parse(arena, text, name, CTK_USAGE, document, err))
        return false;
    const checker c = {arena, schema, text, name, err};
    const cJSON *given = cJSON_GetObjectItem(*document, "format");
    uint64_t format = 0;
    /* First, since a newer format may have keys that this release does not know. */
    if (given && ctk_json_u64(*document, given->string, &format) &&
        (format > schema->format || format == 0)) {
        ctk_fail(err, CTK_USAGE, "this %s has format %" PRIu64 ", and %s reads format %u",
                 schema->kind, format, PACKAGE_STRING, schema->format);
        ctk_remedy(err, format ? "use a newer ctk-sysroot" : "formats count from 1");
        return fail_at(&c, "format");
    }
    return check_object(&c, *document, schema->fields);
}
