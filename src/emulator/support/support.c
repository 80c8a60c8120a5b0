#include "support.h"

#include <search.h>
#include <stdlib.h>

char *text_copy(Text text)
{
    return memcpy(allocate(text.length + 1), text.start, text.length);
}

void *allocate(size_t size)
{
    void *memory = calloc(size ? size : 1, 1);
    if (!memory)
        stop("out of memory (%zu bytes); try a smaller input", size);
    return memory;
}

void *reallocate(void *memory, size_t size)
{
    void *larger = realloc(memory, size);
    if (!larger)
        stop("out of memory (%zu bytes); try a smaller input", size);
    return larger;
}

void *make_room(void *array, size_t count, size_t element_size)
{
    if (count & (count - 1))
        return array;
    return reallocate(array, (count ? 2 * count : 1) * element_size);
}

int text_among(Text text, const char *words)
{
    for (int position = 0; *words; position++) {
        size_t length = strcspn(words, " ");
        if (length == text.length && !memcmp(words, text.start, length))
            return position;
        words += length + (words[length] == ' ');
    }
    return -1;
}

typedef struct {
    Text key;
    void *value;
} TableEntry;

static int compare_keys(const void *left, const void *right)
{
    const Text *a = left, *b = right;
    return a->length == b->length ? memcmp(a->start, b->start, a->length)
                                  : (int)(a->length - b->length);
}

void *table_get(const Table *table, Text key)
{
    TableEntry *const *found = tfind(&key, table, compare_keys);
    return found ? (*found)->value : NULL;
}

void table_put(Table *table, Text key, void *value)
{
    TableEntry entry = {key, value}, **found = tsearch(COPY_OF(entry), table, compare_keys);
    if (!found)
        stop("out of memory");
    **found = entry;
}
