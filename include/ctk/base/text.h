/* Strings, lists of strings and growing buffers, all in arenas. */
#ifndef CTK_BASE_TEXT_H
#define CTK_BASE_TEXT_H

#include "ctk/base/arena.h"
#include "ctk/base/error.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} ctk_bytes;

/* Start from {.arena = arena}. Once anything is added, DATA ends with a NUL. */
typedef struct {
    ctk_arena *arena;
    char *data;
    size_t size;
    size_t capacity;
} ctk_buffer;

typedef CTK_VECTOR(const char *) ctk_strings;

char *ctk_copy(ctk_arena *arena, const char *text);
char *ctk_copy_n(ctk_arena *arena, const char *text, size_t size);
char *ctk_format(ctk_arena *arena, const char *format, ...) CTK_PRINTF(2);
char *ctk_lower(ctk_arena *arena, const char *text);
char *ctk_trim(ctk_arena *arena, const char *text);
char *ctk_replace(ctk_arena *arena, const char *text, const char *old, const char *new_text);
/* "52.1 MB": decimal units, as download sizes are given. */
char *ctk_human_size(ctk_arena *arena, uint64_t size);

/* NULL equals only NULL. */
bool ctk_equal(const char *a, const char *b);
bool ctk_starts_with(const char *text, const char *prefix);
/* What follows PREFIX in TEXT; NULL if TEXT is NULL or does not start with it. */
const char *ctk_after(const char *text, const char *prefix);
bool ctk_ends_with(const char *text, const char *suffix);
/* A shell pattern in which `*` also matches `/`. */
bool ctk_glob(const char *pattern, const char *text);
/* Not empty, and made of ASCII letters, digits and the characters of EXTRA. */
bool ctk_is_word(const char *text, const char *extra);
/* Decimal digits and nothing else. */
bool ctk_parse_u64(const char *text, uint64_t *value);
/* The bytes in the UTF-8 character at TEXT; 0 where none begins. */
size_t ctk_utf8_length(const char *text);
/* TEXT with U+FFFD for each byte that is not part of a UTF-8 character. */
const char *ctk_as_utf8(ctk_arena *arena, const char *text);
/* The environment variable, or NULL if it is unset or empty. */
const char *ctk_getenv(const char *name);
ctk_bytes ctk_bytes_of(const char *text);
bool ctk_bytes_hold(ctk_bytes bytes, const char *text);

/* Text as one literal of another language. A shell word is left bare where that is safe. */
const char *ctk_quote_shell(ctk_arena *arena, const char *text);
const char *ctk_quote_cmake(ctk_arena *arena, const char *text);
/* A JSON string, which TOML and Starlark read too. */
const char *ctk_quote_json(ctk_arena *arena, const char *text);

void ctk_buffer_add(ctk_buffer *buffer, const void *data, size_t size);
void ctk_buffer_text(ctk_buffer *buffer, const char *text);
void ctk_buffer_format(ctk_buffer *buffer, const char *format, ...) CTK_PRINTF(2);
/* Never NULL. */
const char *ctk_buffer_string(const ctk_buffer *buffer);
ctk_bytes ctk_buffer_bytes(const ctk_buffer *buffer);

/* A list of the arguments, up to the first that is NULL. */
#define CTK_ARGV(arena, ...) ctk_argv(arena, (const char *const[]){__VA_ARGS__, NULL})
ctk_strings ctk_argv(ctk_arena *arena, const char *const *words);
/* The non-empty pieces between any of the SEPARATORS. */
ctk_strings ctk_split(ctk_arena *arena, const char *text, const char *separators);
const char *ctk_join(ctk_arena *arena, ctk_strings list, const char *separator);
/* "a, b and 3 more", for a LIMIT of 2. */
const char *ctk_first_few(ctk_arena *arena, ctk_strings list, size_t limit);
bool ctk_strings_have(ctk_strings list, const char *text);
/* Does any of the PATTERNS match, as for ctk_glob? */
bool ctk_strings_match(ctk_strings patterns, const char *text);
/* Adds TEXT, which is not copied, unless the list has it. */
void ctk_strings_add_once(ctk_arena *arena, ctk_strings *list, const char *text);
/* The same for each of MORE. */
void ctk_strings_add_each_once(ctk_arena *arena, ctk_strings *list, ctk_strings more);
/* Adds all of MORE, also what the list has already. */
void ctk_strings_append(ctk_arena *arena, ctk_strings *list, ctk_strings more);
/* By bytes, whatever the locale. */
void ctk_strings_sort(ctk_strings *list);

#endif
