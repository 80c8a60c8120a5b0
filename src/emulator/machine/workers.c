/* Running a grid's blocks on all cores. Each worker has a Grid of its own, and takes the next block
 * that has not started. */
#include "machine.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* In instructions of a warp: what a thread must have to do to be worth starting, and a guess at how
 * often a loop runs. */
enum {
    WORKER_SHARE = 8000,
    LOOP_TURNS = 32
};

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

void run_workers(Grid *first)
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
