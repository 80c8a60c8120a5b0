/* What the driver provides to kernels: printf, assert, malloc and free. */
#include "formats.h"
#include "instructions.h"

#include <printf.h>
#include <stdio.h>
#include <stdlib.h>

/* Checks every byte up to the end of the string or the limit. */
static const char *device_string(Warp *warp, unsigned lane, uint64_t address, uint64_t limit)
{
    if (!address)
        return "(null)";
    for (uint64_t i = 0; i < limit && *locate(warp, lane, address + i, 1, 1, ACCESS_READ);)
        i++;
    return limit ? (const char *)locate(warp, lane, address, 1, 1, ACCESS_READ) : "";
}

typedef struct {
    Warp *warp;
    unsigned lane;
    uint64_t next;
    unsigned count;
} Arguments;

static uint64_t next_argument(Arguments *arguments, unsigned size)
{
    uint64_t value = 0, address = round_up(arguments->next, size);
    memcpy(&value, locate(arguments->warp, arguments->lane, address, size, size, ACCESS_READ),
           size);
    arguments->next = address + size;
    arguments->count++;
    return value;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* Prints the conversion that starts at a percent sign, and returns what follows it. */
static const char *print_conversion(FILE *output, const char *format, Arguments *arguments)
{
    size_t length = 1 + strspn(format + 1, "#- +0123456789*.hlzjt");
    if (!format[length] || !strchr("diouxXcpseEfFgGaA%", format[length])) {
        fwrite(format, 1, length, output);
        return format + length;
    }
    char *conversion = text_copy((Text){format, length + 1}), *dot = strchr(conversion, '.');
    int types[3];
    uint64_t values[3] = {0}, *last = values;
    size_t count = parse_printf_format(conversion, COUNT(types), types);
    for (size_t i = 0; i < count; i++) {
        last = &values[i];
        *last = next_argument(arguments, (types[i] & ~PA_FLAG_SHORT) <= PA_WCHAR ? 4 : 8);
    }
    if (format[length] == 's') {
        int limit = !dot ? -1 : dot[1] == '*' ? (int)last[-1] : (int)strtol(dot + 1, NULL, 10);
        *last = (uintptr_t)device_string(arguments->warp, arguments->lane, *last, (uint64_t)limit);
    }
    /* Doubles are passed in other registers than the rest, so this serves every conversion. */
    fprintf(output, conversion, values[0], values[1], values[2], f64_of(*last));
    free(conversion);
    return format + length + 1;
}

static uint64_t device_printf(Warp *warp, unsigned lane, const uint64_t given[])
{
    static FILE *output;
    if (!given[0])
        return (uint64_t)-1;
    if (!output &&
        !(output = fopencookie(NULL, "w", (cookie_io_functions_t){.write = send_output})))
        stop("out of memory");
    Arguments arguments = {warp, lane, given[1], 0};
    for (const char *format = device_string(warp, lane, given[0], UINT64_MAX); *format;) {
        size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, output);
        format += plain;
        if (*format)
            format = print_conversion(output, format, &arguments);
    }
    return arguments.count;
}

/* The line has the form that the real runtime prints. */
static uint64_t device_assert(Warp *warp, unsigned lane, const uint64_t given[])
{
    const char *condition = device_string(warp, lane, given[0], UINT64_MAX);
    const char *file = device_string(warp, lane, given[1], UINT64_MAX);
    const char *function = device_string(warp, lane, given[3], UINT64_MAX);
    const unsigned *block = warp->block->position;
    unsigned thread[3];
    thread_position(warp, lane, thread);
    Progress *result = &warp->block->grid->result;
    snprintf(result->assertion, sizeof result->assertion,
             "%s:%u: %.2000s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.", file,
             (unsigned)given[2], function, block[0], block[1], block[2], thread[0], thread[1],
             thread[2], condition);
    fail(warp, lane, OUTCOME_ASSERT, "an assertion failed");
}

static uint64_t device_malloc(Warp *warp, unsigned lane UNUSED, const uint64_t given[])
{
    uint64_t limit = warp->block->grid->launch->heap_limit;
    if (given[0] > limit || region_table->bytes[REGION_HEAP] + given[0] > limit)
        return 0;
    const Region *region = storage_create(REGION_HEAP, given[0] ? given[0] : 1, 0);
    return region ? region->base : 0;
}

static uint64_t device_free(Warp *warp, unsigned lane, const uint64_t given[])
{
    Region *region = region_at(given[0]);
    if (region && region->kind == REGION_HEAP && region->base == given[0])
        storage_destroy(region);
    else if (given[0])
        fail(warp, lane, OUTCOME_BAD_ADDRESS,
             "free(0x%llx) of a pointer that malloc did not return", (unsigned long long)given[0]);
    return 0;
}

Builtin builtin_named(const char *name)
{
    static const Builtin builtins[] = {device_printf, device_assert, device_malloc, device_free};
    int found = text_among(text_of(name), "vprintf __assertfail malloc free");
    return found < 0 ? NULL : builtins[found];
}
