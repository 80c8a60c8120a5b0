#include "ctk/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

char *ctk_copy_n(ctk_arena *arena, const char *text, size_t size)
{
    char *copy = ctk_alloc(arena, size + 1, 1);
    if (size)
        memcpy(copy, text, size);
    return copy;
}

char *ctk_copy(ctk_arena *arena, const char *text)
{
    return ctk_copy_n(arena, text, strlen(text));
}

static char *format_list(ctk_arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = ctk_alloc(arena, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *ctk_format(ctk_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = format_list(arena, format, args);
    va_end(args);
    return text;
}

char *ctk_lower(ctk_arena *arena, const char *text)
{
    char *lower = ctk_copy(arena, text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

char *ctk_trim(ctk_arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size && isspace((unsigned char)text[size - 1]))
        size--;
    return ctk_copy_n(arena, text, size);
}

char *ctk_replace(ctk_arena *arena, const char *text, const char *old, const char *new_text)
{
    ctk_buffer result = {.arena = arena};
    for (const char *hit; (hit = strstr(text, old)); text = hit + strlen(old)) {
        ctk_buffer_add(&result, text, (size_t)(hit - text));
        ctk_buffer_text(&result, new_text);
    }
    ctk_buffer_text(&result, text);
    return result.data;
}

char *ctk_human_size(ctk_arena *arena, uint64_t size)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    if (size < 1000)
        return ctk_format(arena, "%u B", (unsigned)size);
    double value = (double)size / 1000;
    size_t unit = 0;
    for (; value >= 999.95 && unit + 1 < CTK_COUNT(units); unit++)
        value /= 1000;
    return ctk_format(arena, "%.1f %s", value, units[unit]);
}

bool ctk_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool ctk_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *ctk_after(const char *text, const char *prefix)
{
    return text && ctk_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

bool ctk_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text);
    size_t tail = strlen(suffix);
    return size >= tail && memcmp(text + size - tail, suffix, tail) == 0;
}

bool ctk_glob(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

bool ctk_is_word(const char *text, const char *extra)
{
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(extra, *c))
            return false;
    return *text != '\0';
}

bool ctk_parse_u64(const char *text, uint64_t *value)
{
    *value = 0;
    for (const char *c = text; *c; c++) {
        if (!isdigit((unsigned char)*c) || *value > (UINT64_MAX - 9) / 10)
            return false;
        *value = *value * 10 + (uint64_t)(*c - '0');
    }
    return *text != '\0';
}

size_t ctk_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return bytes[0] < 0x80;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

const char *ctk_as_utf8(ctk_arena *arena, const char *text)
{
    ctk_buffer valid = {.arena = arena};
    for (size_t length; *text; text += length ? length : 1) {
        length = ctk_utf8_length(text);
        if (length)
            ctk_buffer_add(&valid, text, length);
        else
            ctk_buffer_text(&valid, "\xef\xbf\xbd");
    }
    return ctk_buffer_string(&valid);
}

bool ctk_bytes_hold(ctk_bytes bytes, const char *text)
{
    return memmem(bytes.data, bytes.size, text, strlen(text)) != NULL;
}

const char *ctk_getenv(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

ctk_bytes ctk_bytes_of(const char *text)
{
    return (ctk_bytes){text, strlen(text)};
}

void ctk_buffer_add(ctk_buffer *buffer, const void *data, size_t size)
{
    if (!buffer->data || buffer->capacity - buffer->size <= size) {
        size_t doubled = buffer->capacity * 2;
        size_t needed = buffer->size + size + 32;
        buffer->capacity = doubled > needed ? doubled : needed;
        char *larger = ctk_alloc(buffer->arena, buffer->capacity, 1);
        if (buffer->data)
            memcpy(larger, buffer->data, buffer->size);
        buffer->data = larger;
    }
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void ctk_buffer_text(ctk_buffer *buffer, const char *text)
{
    ctk_buffer_add(buffer, text, strlen(text));
}

void ctk_buffer_format(ctk_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ctk_buffer_text(buffer, format_list(buffer->arena, format, args));
    va_end(args);
}

const char *ctk_buffer_string(const ctk_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

ctk_bytes ctk_buffer_bytes(const ctk_buffer *buffer)
{
    return (ctk_bytes){ctk_buffer_string(buffer), buffer->size};
}

ctk_strings ctk_argv(ctk_arena *arena, const char *const *words)
{
    ctk_strings list = {0};
    for (; *words; words++)
        CTK_PUSH(arena, list, *words);
    return list;
}

ctk_strings ctk_split(ctk_arena *arena, const char *text, const char *separators)
{
    ctk_strings pieces = {0};
    while (*(text += strspn(text, separators))) {
        size_t size = strcspn(text, separators);
        CTK_PUSH(arena, pieces, ctk_copy_n(arena, text, size));
        text += size;
    }
    return pieces;
}

const char *ctk_join(ctk_arena *arena, ctk_strings list, const char *separator)
{
    ctk_buffer joined = {.arena = arena};
    CTK_EACH (item, list) {
        if (item != list.items)
            ctk_buffer_text(&joined, separator);
        ctk_buffer_text(&joined, *item);
    }
    return ctk_buffer_string(&joined);
}

const char *ctk_first_few(ctk_arena *arena, ctk_strings list, size_t limit)
{
    const size_t more = list.count > limit ? list.count - limit : 0;
    list.count -= more;
    return ctk_format(arena, "%s%s", ctk_join(arena, list, ", "),
                      more ? ctk_format(arena, " and %zu more", more) : "");
}

bool ctk_strings_have(ctk_strings list, const char *text)
{
    CTK_EACH (item, list)
        if (ctk_equal(*item, text))
            return true;
    return false;
}

bool ctk_strings_match(ctk_strings patterns, const char *text)
{
    CTK_EACH (pattern, patterns)
        if (ctk_glob(*pattern, text))
            return true;
    return false;
}

void ctk_strings_add_once(ctk_arena *arena, ctk_strings *list, const char *text)
{
    if (!ctk_strings_have(*list, text))
        CTK_PUSH(arena, *list, text);
}

void ctk_strings_add_each_once(ctk_arena *arena, ctk_strings *list, ctk_strings more)
{
    CTK_EACH (item, more)
        ctk_strings_add_once(arena, list, *item);
}

void ctk_strings_append(ctk_arena *arena, ctk_strings *list, ctk_strings more)
{
    CTK_EACH (item, more)
        CTK_PUSH(arena, *list, *item);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void ctk_strings_sort(ctk_strings *list)
{
    CTK_SORT(*list, by_bytes);
}
