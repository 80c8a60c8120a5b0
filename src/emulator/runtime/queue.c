/* The work that streams hold. It runs as late as CUDA allows, when the host waits for it, so a
 * program that forgets to wait does not see its effects.
 *
 * A host may also wait without calling CUDA, for a callback or for a flag in mapped memory. For
 * its sake, a thread runs work that has been left for a while. */
#include "runtime.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    QUEUE_LIMIT = 1024,
    BATCH_BYTES = 1 << 15,
    TICK_MICROSECONDS = 5000,
    IDLE_TICKS = 40 /* the timer lingers, since QEMU takes milliseconds to start a thread */
};
/* How advance() goes about it. */
enum {
    WAITS = 1, /* the host learns that the work is done, so it leaves the queue */
    BLOCKS = 2 /* it may call the program's callbacks, and wait for other threads */
};

typedef struct Entry {
    Work work;
    const Stream *stream;
    uint64_t number;
    enum {
        QUEUED,
        RUNNING,
        DONE
    } state;
    unsigned items, age;
    bool needed, polled;
    struct Entry *previous, *next;
} Entry;

static Entry queue = {.previous = &queue, .next = &queue};
static uint64_t issued, markings;
static unsigned length, running;
static bool has_timer, had_timer, exiting;
/* QEMU aborts when the child of a process with threads starts one, so it does without a timer. */
static bool runs_work_at_once;

#define FOR_ENTRIES(entry) for (Entry *entry = queue.next; entry != &queue; entry = entry->next)

/* Marks the numbered work, or what a wait for the stream covers, and all that it depends on. */
static void mark(const Stream *stream, uint64_t number)
{
    const void **streams = reallocate(NULL, (length + 1) * sizeof *streams);
    size_t count = 1;
    bool legacy = stream == &legacy_stream, blocking = stream && !stream->flags;
    streams[0] = stream;
    markings++;
    FOR_ENTRIES (entry)
        entry->needed = entry->number == number || number == ALL_WORK;
    for (Entry *entry = queue.previous; entry != &queue; entry = entry->previous) {
        size_t i = 0;
        while (i < count && streams[i] != entry->stream)
            i++;
        bool in_legacy = entry->stream == &legacy_stream;
        entry->needed |= i < count || (legacy && !entry->stream->flags) || (blocking && in_legacy);
        if (!entry->needed)
            continue;
        streams[i] = entry->stream;
        count += i == count;
        legacy |= in_legacy;
        blocking |= !entry->stream->flags;
        for (Entry *at = entry; at != &queue && entry->work.after; at = at->previous)
            at->needed |= at->number == entry->work.after;
    }
    free(streams);
}

static void retire(Entry *entry)
{
    entry->previous->next = entry->next;
    entry->next->previous = entry->previous;
    length -= entry->items;
    markings++;
    free(entry->work.data);
    free(entry);
}

static void run(Entry *entry)
{
    entry->state = RUNNING;
    running++;
    if (entry->work.run) {
        guard_managed_memory();
        entry->work.run(entry->work.data, entry->work.size);
    }
    running--;
    entry->state = DONE;
}

/* Returns whether all that mark() finds has run. */
static bool advance(const Stream *stream, uint64_t number, unsigned how)
{
    /* What other threads issue in the meantime is not waited for. */
    uint64_t last = issued;
    mark(stream, number);
    Entry *entry = queue.next;
    while (entry != &queue && entry->number <= last) {
        uint64_t marking = markings;
        bool calls = entry->work.kind == WORK_CALLBACK && entry->state == QUEUED;
        if (!entry->needed || (entry->state == DONE && !(how & WAITS))) {
            entry = entry->next;
            continue;
        }
        if ((calls || entry->state == RUNNING) && !(how & BLOCKS))
            break;
        if (entry->state == RUNNING) {
            sleep_unlocked(TICK_MICROSECONDS / 10);
        } else if (calls && !(how & WAITS)) {
            advance(NULL, entry->number, WAITS | BLOCKS);
        } else if (entry->state == QUEUED) {
            run(entry);
        } else {
            entry = entry->next;
            retire(entry->previous);
            marking = markings;
        }
        /* Another thread, or a kernel that waits, may have been at the queue. */
        if (marking != markings) {
            mark(stream, number);
            entry = queue.next;
        }
    }
    bool finished = entry == &queue || entry->number > last;
    guard_managed_memory();
    return finished;
}

/* Patience, in ticks, wears thin in a program that keeps waiting in this way. */
static void *run_timer(void *unused)
{
    static unsigned patience[] = {500, 10};
    LOCKED;
    for (unsigned idle = 0; idle < IDLE_TICKS; idle++) {
        uint64_t before = issued;
        sleep_unlocked(TICK_MICROSECONDS);
        const Entry *due = NULL;
        bool busy = issued != before;
        FOR_ENTRIES (entry) {
            busy |= entry->state == QUEUED;
            if (entry->state == QUEUED && ++entry->age > patience[entry->work.signals_host])
                due = entry;
        }
        idle = busy ? 0 : idle;
        if (due) {
            patience[due->work.signals_host] /= 2;
            advance(NULL, due->number, BLOCKS);
        }
    }
    has_timer = false;
    return unused;
}

/* Work that nobody waited for can still fault or print. It is too late for a callback, and so for
 * what follows one. */
__attribute__((destructor)) void finish_at_exit(void)
{
    LOCKED;
    if (running)
        return;
    exiting = true;
    advance(NULL, ALL_WORK, WAITS);
    exiting = false;
    flush_device_output();
}

void forget_work(void)
{
    queue.previous = queue.next = &queue;
    length = running = has_timer = 0;
    runs_work_at_once = had_timer;
    guard_managed_memory();
}

static void start_timer(void)
{
    watch_exit();
    had_timer = true;
    sigset_t blocked, old;
    pthread_t thread;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    has_timer = !pthread_create(&thread, NULL, run_timer, NULL) && !pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static bool is_independent(const Work *work)
{
    return work->kind == WORK_KERNEL && ((const Launch *)work->data)->independent;
}

/* Launches in a row share an entry: a visit to the interpreter costs more than a small launch. */
static Entry *add_entry(const Stream *stream, Work work)
{
    Entry *entry = queue.previous;
    if (entry->state == QUEUED && !entry->polled && entry->stream == stream &&
        is_independent(&entry->work) && is_independent(&work) && entry->work.size < BATCH_BYTES) {
        entry->work.data = reallocate(entry->work.data, entry->work.size + work.size);
        memcpy((char *)entry->work.data + entry->work.size, work.data, work.size);
        entry->work.size += work.size;
        free(work.data);
        return entry;
    }
    entry = allocate(sizeof *entry);
    *entry = (Entry){work, stream, ++issued, .previous = queue.previous, .next = &queue};
    return queue.previous = queue.previous->next = entry;
}

uint64_t enqueue(Stream *stream, Work work)
{
    if (is_capturing(stream)) {
        capture_work(stream, work);
        return 0;
    }
    Entry *entry = add_entry(stream, work);
    uint64_t number = entry->number;
    entry->items++;
    length++;
    bool held = work.kind != WORK_PROMPT || entry->previous->stream == entry->stream;
    if (!held) {
        mark(NULL, number);
        FOR_ENTRIES (other)
            held |= other->needed && other->work.kind != WORK_PROMPT;
    }
    if (!held || length > QUEUE_LIMIT)
        advance(NULL, held ? number - 1 : number, WAITS);
    if (held && runs_work_at_once)
        advance(NULL, number, WAITS);
    else if (held && !has_timer)
        start_timer();
    if (work.kind == WORK_KERNEL)
        guard_managed_memory();
    return number;
}

cudaError_t wait_for(const Stream *stream, uint64_t number)
{
    advance(stream, number, WAITS | BLOCKS);
    return show_fault();
}

/* The first question about some work is answered with "not ready". */
cudaError_t poll_for(const Stream *stream, uint64_t number)
{
    bool ready = true, left_to_timer = false;
    mark(stream, number);
    FOR_ENTRIES (entry) {
        if (entry->needed && entry->state != DONE && entry->work.kind != WORK_PROMPT) {
            ready &= entry->polled;
            entry->polled = true;
            left_to_timer |= entry->work.signals_host;
        }
    }
    if (ready && !left_to_timer && advance(stream, number, WAITS))
        return show_fault();
    sleep_unlocked(ready ? TICK_MICROSECONDS : 0);
    return cudaErrorNotReady;
}

/* The caller stands still meanwhile, so unless it is stalled, work that may wait for it is left. */
bool run_other_work(bool stalled, unsigned pause_microseconds)
{
    sleep_unlocked(pause_microseconds);
    for (uint64_t number = queue.next->number; number <= issued; number++) {
        const Entry *entry = queue.next;
        while (entry != &queue && (entry->number < number || entry->state != QUEUED ||
                                   (entry->work.signals_host && !stalled)))
            entry = entry->next;
        number = entry->number;
        if (entry == &queue || advance(NULL, number, 0))
            break;
    }
    return !exiting;
}

const char *unfinished_kernel(const Stream *stream)
{
    FOR_ENTRIES (entry) {
        if (running || (entry->work.kind == WORK_CALLBACK && entry->state == QUEUED))
            break;
        if (entry->work.kind == WORK_KERNEL && (!stream || entry->stream == stream))
            return ((const Launch *)entry->work.data)->name;
    }
    return NULL;
}
