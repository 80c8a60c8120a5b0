/* The interpreter's process. It prints nothing itself, and ends when the program does. */
#include "machine.h"

#define CLOSE_RANGE 436            /* which older headers lack */
extern const char source_digest[]; /* from build-interpreter */

#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void end_without_peer(void)
{
    _exit(0);
}

/* A kernel may never end. This is a timer, since QEMU cannot start a thread in the child of a
 * process that had several. */
static void watch_program(int number UNUSED)
{
    if (poll(&(struct pollfd){channel.socket, POLLRDHUP, 0}, 1, 0) > 0)
        end_without_peer();
    alarm(1);
}

static _Noreturn void serve(int socket)
{
    channel = (Channel){.socket = socket, .is_interpreter = true};
    int file = take_descriptor();
    channel.shared = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (channel.shared == MAP_FAILED)
        _exit(1);
    region_table = REGIONS_OF(channel.shared);
    storage_leave_parent();
    signal(SIGALRM, watch_program);
    alarm(1);
    for (;;)
        await_reply();
}

/* The copy serves the program's child, and never returns to the parent's request. */
static void serve_child(int socket)
{
    if (fork() == 0) {
        close(channel.socket);
        munmap(channel.shared, SHARED_BYTES);
        serve(socket);
    }
    close(socket);
}

static uint64_t describe(const Symbol *symbol, Description *description)
{
    if (!symbol)
        return 0;
    Function *function = symbol->function;
    if (function)
        survey_kernel(function, function);
    *description = function
                       ? function->about
                       : (Description){.address = symbol->address + generic_offset(symbol->space),
                                       .size = symbol->size};
    Piece *parameters = (Piece *)(description + 1);
    for (size_t i = 0; function && i < description->parameter_count; i++)
        *parameters++ = (Piece){function->parameters[i].address, function->parameters[i].size};
    return (uint64_t)((char *)parameters - (char *)description);
}

uint64_t answer_message(const Message *message)
{
    const uint64_t *given = message->given;
    void *window = channel.shared->window, *object = (void *)given[0];
    const Region *region;
    Rows rows = message->rows;
    switch (message->question) {
    case ASK_BUFFER:
        return (uintptr_t)allocate(given[0]);
    case ASK_COPY:
        rows.to = given[0] ? window : rows.to;
        rows.from = given[1] ? window : rows.from;
        copy_rows(&rows);
        return 0;
    case ASK_CREATE:
        region = storage_create((RegionKind)given[0], given[1], given[2]);
        return region ? region->base : 0;
    case ASK_DESTROY:
        storage_destroy(region_before(given[0]));
        return 0;
    case ASK_ADD_MODULE:
        object = object ? object : program_create();
        if (given[1])
            program_add_module(object, (const char *)given[1]);
        return (uintptr_t)object;
    case ASK_INITIALIZE:
        program_initialize(object);
        return 0;
    case ASK_DESCRIPTION:
        return describe(program_find(object, window), window);
    case ASK_LAUNCH:
        launch_all(window, given[0], window);
        return 0;
    case ASK_RESUME:
        launch_resume(object, given[1], window);
        return 0;
    default:
        serve_child(take_descriptor());
        return 0;
    }
}

/* With an argument, it only tells whether it was built from the sources of that digest. */
int main(int count, char **arguments)
{
    if (count > 1)
        return strcmp(arguments[1], source_digest) != 0;
    /* The program's signals are not for it, and the program must not find it among its children. */
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGALRM);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_IGN);
    if (fork())
        return 0;
    /* It would hold the program's pipes open. Linux before 5.9 has no close_range. */
    if (syscall(CLOSE_RANGE, 1, ~0u, 0) != 0)
        for (int descriptor = 1; descriptor < MIN(getdtablesize(), 1 << 16); descriptor++)
            close(descriptor);
    /* Frames come and go with every warp, so what is freed is kept. */
    mallopt(M_TRIM_THRESHOLD, 1 << 27);
    mallopt(M_MMAP_THRESHOLD, 1 << 25);
    serve(STDIN_FILENO);
}
