/* The handles of streams, events, graphs and arrays. Each is a number past those of the built-in
 * streams, and is never used twice. */
#include "runtime.h"

enum {
    FIRST_HANDLE = 0x1000
};

static struct Handle {
    HandleKind kind;
    void *object;
} * handles;
static size_t handle_count;

void *add_handle(HandleKind kind, void *object)
{
    *APPEND(handles, handle_count) = (struct Handle){kind, object};
    return (void *)(FIRST_HANDLE + handle_count - 1);
}

void *object_of(const void *handle, HandleKind kind)
{
    uintptr_t number = (uintptr_t)handle - FIRST_HANDLE;
    return number < handle_count && handles[number].kind == kind ? handles[number].object : NULL;
}

void destroy_handle(const void *handle)
{
    handles[(uintptr_t)handle - FIRST_HANDLE].object = NULL;
}

void destroy_handles(void)
{
    for (size_t i = 0; i < handle_count; i++) {
        end_capture(handles[i].object);
        handles[i].object = NULL;
    }
}
