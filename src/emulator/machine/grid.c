/* Running a launch. A worker runs blocks one after another. Another one starts early only when
 * those that are running wait for something, as they do in a barrier across the grid. */
#include "machine.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ROUNDS_BEFORE_ADMITTING = 256,
    ROUNDS_BEFORE_YIELDING = 8,
    /* A kernel that is stuck waits this long, in case another host thread writes what it polls. */
    STUCK_PAUSES = 200,
    PAUSE_MICROSECONDS = 10 * 1000,
    WORKSPACE_BYTES = 64,
    MAX_WORKERS = 64,
    WORKER_SHARE = 8000, /* the instructions of a warp that make a thread worth starting */
    LOOP_TURNS = 32      /* a guess at how often a loop runs */
};

static void spread(uint64_t number, const unsigned size[3], unsigned position[3])
{
    position[0] = (unsigned)(number % size[0]);
    position[1] = (unsigned)(number / size[0] % size[1]);
    position[2] = (unsigned)(number / size[0] / size[1]);
}

static uint64_t volume(const unsigned size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

void thread_position(const Warp *warp, unsigned lane, unsigned position[3])
{
    spread(warp->number * WARP_SIZE + lane, warp->block->grid->launch->block, position);
}

static _Noreturn void abandon(const Warp *warp, Outcome outcome)
{
    Grid *grid = warp->block->grid;
    uint64_t end = __atomic_load_n(&grid->supply->end, __ATOMIC_RELAXED);
    grid->failed_block = warp->block->number;
    while (grid->failed_block < end)
        end = __sync_val_compare_and_swap(&grid->supply->end, end, grid->failed_block);
    grid->result.outcome = outcome;
    longjmp(grid->abandon, 1);
}

void fail(Warp *warp, unsigned lane, Outcome outcome, const char *format, ...)
{
    char problem[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    unsigned thread[3];
    thread_position(warp, lane, thread);
    const unsigned *block = warp->block->position;
    Grid *grid = warp->block->grid;
    snprintf(grid->result.problem, sizeof grid->result.problem,
             "kernel %.2800s, block (%u,%u,%u), thread (%u,%u,%u): %s", grid->launch->kernel->name,
             block[0], block[1], block[2], thread[0], thread[1], thread[2], problem);
    abandon(warp, outcome);
}

void stop_not_covered(Warp *warp, const char *what, Text name)
{
    Grid *grid = warp->block->grid;
    snprintf(grid->result.problem, sizeof grid->result.problem,
             "kernel %.2800s uses %s (%.*s), " NOT_COVERED, grid->launch->kernel->name, what,
             TEXT_ARGS(name));
    abandon(warp, OUTCOME_UNCOVERED);
}

static bool has_blocks_left(const Supply *supply)
{
    return __atomic_load_n(&supply->next, __ATOMIC_RELAXED) <
           __atomic_load_n(&supply->end, __ATOMIC_RELAXED);
}

static void start_block(Grid *grid)
{
    uint64_t number = __atomic_fetch_add(&grid->supply->next, 1, __ATOMIC_RELAXED);
    if (number >= __atomic_load_n(&grid->supply->end, __ATOMIC_RELAXED))
        return;
    unsigned threads = (unsigned)volume(grid->launch->block),
             warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
    if (grid->running == grid->block_count)
        *APPEND(grid->blocks, grid->block_count) = allocate(sizeof(Block) + warps * sizeof(Warp));
    Block *block = grid->blocks[grid->running++];
    block->grid = grid;
    block->number = number;
    spread(number, grid->launch->grid, block->position);
    start_race_check(block);
    block->warp_count = block->live_warps = warps;
    for (size_t i = 0; i < block->shared_count; i++)
        memset(block->shared[i].data, UNWRITTEN_BYTE, block->shared[i].size);
    memset(block->barriers, 0, sizeof block->barriers);
    for (unsigned i = 0; i < block->warp_count; i++) {
        Warp *warp = &block->warps[i];
        warp->block = block;
        warp->number = i;
        warp_start(warp, grid->launch->kernel, (uint32_t)low_bits(threads - i * WARP_SIZE));
    }
}

/* Runs until the block ends or some of its threads rest. */
static void run_block(Block *block)
{
    for (bool rested = false; block->live_warps && !rested;) {
        bool ran = false;
        for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            if (warp->path_count) {
                warp_run(warp);
                ran = true;
                rested |= warp->resting != 0;
            }
        }
        if (!ran)
            fail_deadlock(block);
    }
}

static void run_round(Grid *grid)
{
    for (size_t i = 0; i < grid->running;) {
        Block *block = grid->blocks[i];
        run_block(block);
        if (block->live_warps) {
            i++;
        } else {
            grid->blocks[i] = grid->blocks[--grid->running];
            grid->blocks[grid->running] = block;
        }
    }
}

static uint64_t hash_path(uint64_t hash, const Path *path)
{
    hash = hash * 31 + (uintptr_t)path->at + path->mask;
    for (const Frame *frame = path->frame; frame; frame = frame->caller)
        for (unsigned i = 0; i < frame->function->register_count; i++)
            FOR_LANES (lane, path->mask)
                hash = (hash ^ hash >> 29 ^ frame->registers[i][lane]) * 0x100000001b3;
    return hash;
}

/* With memory unchanged, threads whose registers are as they were a round ago will never move. */
static uint64_t hash_threads(const Grid *grid)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < grid->running; i++) {
        const Block *block = grid->blocks[i];
        for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            for (unsigned path = 0; path < warp->path_count; path++)
                hash = hash_path(hash, &warp->paths[path]);
            FOR_LANES (lane, warp->at_barrier | warp->at_collective)
                hash = hash_path(hash, &warp->parked[lane]);
        }
    }
    return hash;
}

/* False if it stopped to wait. */
static bool grid_run(Grid *grid)
{
    if (setjmp(grid->abandon))
        return true;
    while (grid->running || has_blocks_left(grid->supply)) {
        uint64_t progress = grid->progress, round = ++grid->round;
        run_round(grid);
        bool stalled = grid->progress == progress;
        if ((stalled || !grid->running || round % ROUNDS_BEFORE_ADMITTING == 0) &&
            grid->running < grid->launch->resident_blocks && has_blocks_left(grid->supply)) {
            start_block(grid);
            continue;
        }
        uint64_t hash = stalled ? hash_threads(grid) : 0;
        grid->pauses = stalled && hash == grid->last_hash ? grid->pauses + 1 : 0;
        grid->last_hash = hash;
        if (grid->pauses == STUCK_PAUSES)
            fail_deadlock(grid->blocks[0]);
        /* A kernel that talks to the host may keep busy while it waits. */
        bool waits = grid->running && (stalled || grid->launch->kernel->about.signals_host);
        grid->result.stalled = stalled;
        grid->result.pause_microseconds = grid->pauses ? PAUSE_MICROSECONDS : 0;
        if (grid->running && (grid->pauses || (waits && round % ROUNDS_BEFORE_YIELDING == 0)))
            return false;
    }
    return true;
}

static void grid_free_blocks(Grid *grid)
{
    for (; grid->block_count; grid->block_count--) {
        Block *block = grid->blocks[grid->block_count - 1];
        for (unsigned i = 0; i < block->warp_count; i++)
            free(block->warps[i].stacks);
        for (size_t i = 0; i < block->shared_count; i++) {
            free(block->shared[i].data);
            free(block->shared[i].history);
        }
        free(block->order);
        free(block->shared);
        free(block);
    }
    free(grid->blocks);
}

static unsigned workers_for(const Launch *launch)
{
    const Function *kernel = launch->kernel;
    uint64_t blocks = volume(launch->grid), warps = volume(launch->block) / WARP_SIZE + 1;
    uint64_t work =
        MIN(blocks, UINT32_MAX) * warps * kernel->code_count * (kernel->loops ? LOOP_TURNS : 1);
    uint64_t wanted = MIN(MIN(work / WORKER_SHARE + 1, blocks), MAX_WORKERS);
    cpu_set_t cores;
    if (wanted == 1 || launch->checks_races || sched_getaffinity(0, sizeof cores, &cores))
        return 1;
    return MIN((unsigned)wanted, (unsigned)CPU_COUNT(&cores));
}

static void *work(void *data)
{
    Grid *grid = data;
    /* Such a kernel can only wait for its own block. */
    while (!grid_run(grid))
        usleep(grid->result.pause_microseconds);
    return NULL;
}

/* Each worker has a Grid of its own, and takes the next block that has not started. */
static void run_workers(Grid *first)
{
    unsigned count = workers_for(first->launch);
    Grid *others = reallocate(NULL, count * sizeof *others);
    pthread_t threads[MAX_WORKERS];
    unsigned started = 1;
    /* This gives it an address, which the workers would race to do. */
    symbol_address(first->program, &first->program->reserved_shared);
    for (; started < count; started++) {
        others[started] = *first;
        if (pthread_create(&threads[started], NULL, work, &others[started]))
            break;
    }
    work(first);
    for (unsigned i = 1; i < started; i++) {
        pthread_join(threads[i], NULL);
        if (others[i].result.outcome && others[i].failed_block == first->supply->end)
            first->result = others[i].result;
        grid_free_blocks(&others[i]);
    }
    free(others);
}

static Grid *launch_start(const Launch *launch)
{
    Grid *grid = allocate(sizeof *grid);
    grid->launch = memcpy(allocate(launch->size + READ_BYTES), launch, launch->size);
    grid->program = launch->kernel->module->program;
    grid->supply = allocate(sizeof(Supply));
    grid->supply->end = volume(launch->grid);
    if (launch->cooperative) {
        const Region *workspace = storage_create(REGION_VARIABLE, WORKSPACE_BYTES, 0);
        if (!workspace)
            stop("out of memory");
        memset(workspace->data, 0, WORKSPACE_BYTES);
        grid->workspace = workspace->base;
    }
    return grid;
}

void launch_resume(Grid *grid, bool goes_on, Progress *progress)
{
    bool ended = true;
    if (!goes_on)
        grid->result.outcome = OUTCOME_FAILED;
    else if (grid->launch->independent)
        run_workers(grid);
    else
        ended = grid_run(grid);
    fflush(NULL); /* what kernels have printed */
    grid->result.waiting = ended ? NULL : grid;
    memcpy(progress, &grid->result,
           grid->result.outcome ? sizeof *progress : offsetof(Progress, problem));
    if (!ended)
        return;
    grid_free_blocks(grid);
    if (grid->workspace)
        storage_destroy(region_at(grid->workspace));
    free(grid->supply);
    free(grid->launch);
    free(grid);
}

void launch_all(const Launch *launches, size_t size, Progress *progress)
{
    char *copy = memcpy(allocate(size), launches, size);
    progress->outcome = OUTCOME_DONE;
    for (char *at = copy; at < copy + size && !progress->outcome; at += ((Launch *)at)->size)
        launch_resume(launch_start((Launch *)at), true, progress);
    free(copy);
}
