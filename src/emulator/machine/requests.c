/* What the interpreter asks of the program, from any of its threads: to print, and to access remote
 * memory. That is memory which cannot be shared, such as the program's own that it has registered.
 * Instructions work on a mirror, which is read before each access and written back after it. */
#include "machine.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void report(const char *format, ...)
{
    fflush(NULL);
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    vsnprintf(channel.shared->window, WINDOW_BYTES, format, arguments);
    ask(ASK_REPORT, 0, 0, 0);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

void exit_failing(int status)
{
    pthread_mutex_lock(&lock);
    ask(ASK_EXIT, (uint64_t)status, 0, 0);
    end_without_peer();
}

ssize_t send_output(void *cookie UNUSED, const char *text, size_t size)
{
    for (size_t done = 0; done < size; done += WINDOW_BYTES) {
        memcpy(channel.shared->window, text + done, MIN(size - done, WINDOW_BYTES));
        ask(ASK_OUTPUT, MIN(size - done, WINDOW_BYTES), 0, 0);
    }
    return (ssize_t)size;
}

void exchange_remote(Remote *remote, bool writes)
{
    pthread_mutex_lock(&lock);
    Piece *pieces = (Piece *)channel.shared->window;
    uint8_t *bytes = (uint8_t *)(pieces + remote->count), *at = bytes;
    for (unsigned i = 0; i < remote->count; at += remote->size, i++) {
        pieces[i] = (Piece){remote->addresses[i], remote->size};
        if (writes)
            memcpy(at, remote->places[i], remote->size);
    }
    ask(writes ? ASK_WRITE : ASK_READ, remote->count, 0, 0);
    for (unsigned i = 0; !writes && i < remote->count; i++)
        memcpy(remote->places[i], bytes + i * remote->size, remote->size);
    pthread_mutex_unlock(&lock);
    remote->count = 0;
}

void exchange_remote_bytes(uint64_t address, uint8_t *place, uint64_t size, bool writes)
{
    const uint64_t step = WINDOW_BYTES / 2;
    for (uint64_t done = 0; done < size; done += step)
        exchange_remote(
            &(Remote){1, (unsigned)MIN(size - done, step), {address + done}, {place + done}},
            writes);
}

/* Kernels with atomics have only one thread. */
uint64_t swap_remote(uint64_t address, unsigned size, uint64_t old, uint64_t new)
{
    channel.shared->message.given[3] = new;
    return ask(ASK_SWAP, address, size, old);
}
