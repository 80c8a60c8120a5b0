/* Messages, allocation, pieces of text and a table by name. */
#ifndef EMULATOR_SUPPORT_H
#define EMULATOR_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <sysexits.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, position + 1)))

/* What new memory holds. It is huge as an integer and in every floating-point format. A NaN would
 * slip through a test such as "error > tolerance". */
enum {
    UNWRITTEN_BYTE = 0x7b
};
#define MESSAGE_BYTES 4096

/* Prints one line on standard error, with C++ names as the user wrote them. The interpreter asks
 * the program to do these. */
void report(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void exit_failing(int status);
#define stop(...) (report(__VA_ARGS__), exit_failing(1))
/* For what a GPU would run. A test suite can tell this status from a failure. */
#define stop_uncovered(...) (report(__VA_ARGS__), exit_failing(EX_UNAVAILABLE))
#define NOT_COVERED "which emulation does not cover; run it on a GPU"

/* These stop when memory runs out. New memory from allocate() is zero. */
void *allocate(size_t size);
void *reallocate(void *memory, size_t size);
void *make_room(void *array, size_t count, size_t element_size);

#define COPY_OF(object) memcpy(allocate(sizeof(object)), &(object), sizeof(object))

/* Adds an element to an array that only grows this way, and gives its address. */
#define APPEND(array, count)                                                                       \
    ((array) = make_room((array), (count), sizeof *(array)), &(array)[(count)++])

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Gives what was there, in a word of 2, 4 or 8 bytes. */
static inline uint64_t compare_and_exchange(void *place, unsigned size, uint64_t old, uint64_t new)
{
    return size == 2 ? __sync_val_compare_and_swap((uint16_t *)place, (uint16_t)old, (uint16_t) new)
           : size == 4
               ? __sync_val_compare_and_swap((uint32_t *)place, (uint32_t)old, (uint32_t) new)
               : __sync_val_compare_and_swap((uint64_t *)place, old, new);
}

/* A piece of a longer string. Print it with "%.*s" and TEXT_ARGS. */
typedef struct {
    const char *start;
    size_t length;
} Text;

#define TEXT_ARGS(text) (int)(text).length, (text).start

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline bool text_is(Text text, const char *word)
{
    return !strncmp(text.start, word, text.length) && !word[text.length];
}

/* The caller frees the copy. */
char *text_copy(Text text);

/* The position of the text among words that single spaces divide, or -1. */
int text_among(Text text, const char *words);

typedef void *Table;

void *table_get(const Table *table, Text key);
/* The key's characters must outlive the table. */
void table_put(Table *table, Text key, void *value);

#endif
