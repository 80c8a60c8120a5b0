/* Tables of fields, which check a JSON document, read it into structs and write it from them. */
#ifndef CTK_BASE_SCHEMA_H
#define CTK_BASE_SCHEMA_H

#include "ctk/base/hash.h"
#include "ctk/base/json.h"

typedef enum {
    CTK_FIELD_TEXT,
    CTK_FIELD_WORD,   /* text that is safe in a file name and in a script */
    CTK_FIELD_PATH,   /* relative text that stays in its directory */
    CTK_FIELD_SUITE,  /* the same, but it may begin with a slash, as a flat apt suite does */
    CTK_FIELD_DOTTED, /* "12.4"; a whole number is turned into text */
    CTK_FIELD_DIGEST, /* kept as a ctk_digest */
    CTK_FIELD_NUMBER, /* kept as a uint64_t */
    CTK_FIELD_FLAG,
    CTK_FIELD_TEXTS, /* a list; one text is split at its commas, and numbers become text */
    CTK_FIELD_WORDS,
    CTK_FIELD_OBJECT,
    CTK_FIELD_OBJECTS, /* a list of them */
    CTK_FIELD_NAMED,   /* an object of them, under any words; each struct begins with its name */
} ctk_field_type;

typedef enum {
    CTK_OPTIONAL, /* it may be missing or null, and is written only if it is set */
    CTK_WRITTEN,  /* the same, but it is always written */
    CTK_REQUIRED,
} ctk_field_use;

/* Tables end with {0}. A list of texts that was given has items that are not NULL, even if empty.
 */
typedef struct ctk_field {
    const char *key;
    ctk_field_type type;
    ctk_field_use use;
    bool is_kept; /* in a struct, at the offset; otherwise it is only checked */
    size_t offset;
    const char *fallback;           /* the text that stands for a missing one */
    const struct ctk_field *fields; /* those of the object or objects */
    size_t item_size;
} ctk_field;

#define CTK_MEMBER(type, member) .is_kept = true, .offset = offsetof(type, member)
/* The same for a vector of structs. */
#define CTK_ITEMS(type, member, table)                                                             \
    CTK_MEMBER(type, member), .fields = table, .item_size = sizeof *((type *)0)->member.items

typedef struct {
    const char *kind; /* "profile" */
    unsigned format;  /* the newest "format" that can be read */
    const ctk_field *fields;
} ctk_schema;

/* Parses and checks the TEXT of the file NAME. Keys come out spelt as in the table, whatever their
 * case. Failures have status 2. */
bool ctk_schema_read(ctk_arena *arena, const ctk_schema *schema, ctk_bytes text, const char *name,
                     cJSON **document, ctk_error *err);

/* fields.c. Sets the members of RECORD from an OBJECT that fits the FIELDS, and must outlive it. */
void ctk_fields_read(ctk_arena *arena, const ctk_field *fields, const cJSON *object, void *record);
/* Adds RECORD's members to OBJECT, in the order of the table. */
void ctk_fields_write(const ctk_field *fields, const void *record, cJSON *object);

#endif
