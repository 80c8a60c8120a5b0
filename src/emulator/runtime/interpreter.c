/* The interpreter's process, as the runtime sees it: starting it, its regions, and its requests. */
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared memory has to be filled at once, so a larger block stays private and remote. */
#define MAX_SHARED_BYTES (UINT64_C(1) << 30)

static char *output;
static size_t output_size;

/* NULL if there is none. Past the file size limit, ftruncate would kill the program. */
static void *map_shared(uint64_t size, int socket)
{
    struct rlimit limit;
    errno = EFBIG;
    int file = getrlimit(RLIMIT_FSIZE, &limit) || size > limit.rlim_cur
                   ? -1
                   : memfd_create("ctk-emulator", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    void *memory = ftruncate(file, (off_t)size)
                       ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory != MAP_FAILED)
        send_descriptor(socket, file);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

Channel open_channel(int *other_end)
{
    int ends[2];
    Shared *shared = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                         ? NULL
                         : map_shared(SHARED_BYTES, ends[0]);
    if (!shared)
        stop("cannot share memory with the interpreter: %s; check the limits in `ulimit -a`",
             strerror(errno));
    *other_end = ends[1];
    return (Channel){shared, ends[0], false};
}

void end_without_peer(void)
{
    stop("the interpreter's process has ended or did not start; it may have run out of memory");
}

/* build-library leaves a host program beside this library, or else a target's one. */
static void start_interpreter(void)
{
    static const char script[] =
        "d=${0%/*}; [ ! -e \"$d/ctk-interpreter\" ] || exec \"$d/ctk-interpreter\"\n"
        "exec ${1:+\"$1\"} \"$d/ctk-interpreter-target\"";
    Dl_info self;
    int other_end;
    char *library = dladdr(&output, &self) ? realpath(self.dli_fname, NULL) : NULL;
    channel = open_channel(&other_end);
    region_table = REGIONS_OF(channel.shared);
    pid_t child =
        start_script(script, library, getenv("CTK_EMULATOR_RUNNER"), other_end, other_end);
    close(other_end);
    free(library);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

void *interpreter_window(void)
{
    if (!channel.shared)
        start_interpreter();
    return channel.shared->window;
}

uint64_t ask_interpreter(Question question, uint64_t a, uint64_t b, uint64_t c)
{
    int saved = errno;
    interpreter_window();
    uint64_t reply = ask(question, a, b, c);
    errno = saved;
    return reply;
}

void flush_device_output(void)
{
    if (output_size)
        fwrite(output, 1, output_size, stdout);
    output_size = 0;
}

static uint64_t make_host_memory(uint64_t size)
{
    void *memory = size < MAX_SHARED_BYTES ? map_shared(mapped_size(size), channel.socket) : NULL;
    return memory ? (uintptr_t)memory | SENDS_DESCRIPTOR : (uintptr_t)unwritten_pages(size);
}

static void move_pieces(const Piece *pieces, uint64_t count, bool writes)
{
    uint8_t *bytes = (uint8_t *)(pieces + count);
    for (const Piece *piece = pieces; count--; bytes += piece->size, piece++)
        memcpy(writes ? (void *)piece->address : bytes, writes ? bytes : (void *)piece->address,
               piece->size);
}

uint64_t answer_message(const Message *message)
{
    const uint64_t *given = message->given;
    char *window = channel.shared->window;
    switch (message->question) {
    case ASK_HOST_MEMORY:
        return make_host_memory(given[0]);
    case ASK_READ:
    case ASK_WRITE:
        move_pieces((const Piece *)window, given[0], message->question == ASK_WRITE);
        return 0;
    case ASK_SWAP:
        return compare_and_exchange((void *)given[0], (unsigned)given[1], given[2], given[3]);
    case ASK_OUTPUT:
        output = reallocate(output, output_size + given[0]);
        memcpy(output + output_size, window, given[0]);
        output_size += given[0];
        return 0;
    case ASK_REPORT:
        flush_device_output();
        report("%s", window);
        return 0;
    default:
        exit_failing((int)given[0]);
    }
}

Region *region_create(RegionKind kind, uint64_t size, const void *registered)
{
    uint64_t base = ask_interpreter(ASK_CREATE, kind, size, (uintptr_t)registered);
    return base ? region_before(base) : NULL;
}

void region_destroy(Region *region)
{
    if (is_mapped(region->kind))
        munmap((void *)region->base, mapped_size(region->size));
    ask_interpreter(ASK_DESTROY, region->base, 0, 0);
}

static void copy_in_interpreter(Rows rows, bool to_window, bool from_window)
{
    channel.shared->message.rows = rows;
    ask_interpreter(ASK_COPY, to_window, from_window, 0);
}

void move_rows(Rows rows, bool to_device, bool from_device)
{
    uint8_t *window = interpreter_window();
    if (to_device == from_device || !rows.from) {
        to_device ? copy_in_interpreter(rows, false, false) : copy_rows(&rows);
        return;
    }
    size_t width = MIN(rows.width, WINDOW_BYTES), height = WINDOW_BYTES / MAX(width, 1);
    for (size_t y = 0; y < rows.height; y += height) {
        for (size_t x = 0; x < rows.width; x += width) {
            Rows in = {window,
                       rows.from + y * rows.from_pitch + x,
                       width,
                       rows.from_pitch,
                       .width = MIN(width, rows.width - x),
                       .height = MIN(height, rows.height - y)};
            Rows out = {rows.to + y * rows.to_pitch + x,
                        window,
                        rows.to_pitch,
                        width,
                        .width = in.width,
                        .height = in.height};
            to_device ? copy_rows(&in) : copy_in_interpreter(in, true, false);
            to_device ? copy_in_interpreter(out, false, true) : copy_rows(&out);
        }
    }
}
