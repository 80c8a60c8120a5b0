/* JSON documents that live in an arena, and fields that may be missing. */
#ifndef CTK_BASE_JSON_H
#define CTK_BASE_JSON_H

#include "ctk/base/text.h"

#include <cJSON.h>

enum {
    CTK_JSON_MAX_DEPTH = 64
};

/* Has the document freed with the arena. Give it only a root, never a child. */
cJSON *ctk_json_own(ctk_arena *arena, cJSON *document);
cJSON *ctk_json_new_object(ctk_arena *arena);

/* TEXT is UTF-8. The top level must be an object. A failure has
 * STATUS and names NAME, the line and the cause. */
bool ctk_json_parse(ctk_arena *arena, ctk_bytes text, const char *name, ctk_status status,
                    cJSON **document, ctk_error *err);
/* The line on which KEY first stands in TEXT; 1 if it does not. */
unsigned ctk_json_line_of(ctk_bytes text, const char *key);
/* Indented by two spaces, with a final newline. */
const char *ctk_json_text(ctk_arena *arena, const cJSON *value);

/* These accept a NULL object, and give NULL, false or an empty list for a field of another type. */
const cJSON *ctk_json_get(const cJSON *object, const char *key);
const char *ctk_json_string(const cJSON *object, const char *key);
const char *ctk_json_string_or(const cJSON *object, const char *key, const char *fallback);
bool ctk_json_flag(const cJSON *object, const char *key);
/* A whole number, written as a number or as a string. */
bool ctk_json_u64(const cJSON *object, const char *key, uint64_t *value);
ctk_strings ctk_json_strings(ctk_arena *arena, const cJSON *object, const char *key);
/* Does any pattern in the list match TEXT, as for ctk_glob? */
bool ctk_json_matches(const cJSON *object, const char *key, const char *text);
ctk_strings ctk_json_keys(ctk_arena *arena, const cJSON *object);

/* Adds null for a NULL text. */
void ctk_json_add_string(cJSON *object, const char *key, const char *text);
void ctk_json_add_u64(cJSON *object, const char *key, uint64_t value);
void ctk_json_add_strings(cJSON *object, const char *key, ctk_strings list);
cJSON *ctk_json_append_object(cJSON *array);

#endif
