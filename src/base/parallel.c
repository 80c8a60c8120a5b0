#include "ctk/base/parallel.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

/* A download has sockets, a spool, two output files and spill files open at once. */
enum {
    FILES_PER_JOB = 24
};

typedef struct {
    size_t count;
    ctk_job *job;
    void *context;
    atomic_size_t next;
    pthread_mutex_t failure_lock;
    size_t failed_index;
    ctk_error *err;
} batch;

unsigned ctk_cores_within_quota(unsigned cores, const char *cpu_max)
{
    char *rest;
    const uint64_t quota = strtoull(cpu_max, &rest, 10), period = strtoull(rest, NULL, 10);
    if (!quota || !period)
        return cores;
    uint64_t share = (quota - 1) / period + 1;
    return share < cores ? (unsigned)share : cores;
}

unsigned ctk_jobs_within_file_limit(unsigned jobs)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur / FILES_PER_JOB >= jobs)
        return jobs;
    return limit.rlim_cur < FILES_PER_JOB ? 1 : (unsigned)(limit.rlim_cur / FILES_PER_JOB);
}

unsigned ctk_core_count(void)
{
    CTK_SCOPED_ARENA(arena);
    cpu_set_t set;
    /* A CI container sees every core of its machine, and may use only a few. */
    const char *cpu_max = ctk_optional_text(&arena, "/sys/fs/cgroup/cpu.max");
    unsigned cores = sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set) : 1;
    return ctk_jobs_within_file_limit(ctk_cores_within_quota(cores, cpu_max));
}

static void *work(void *argument)
{
    batch *b = argument;
    ctk_error err;
    for (size_t index; (index = b->next++) < b->count;) {
        if (ctk_interrupt_check(&err) && b->job(index, b->context, &err))
            continue;
        b->next = b->count;
        pthread_mutex_lock(&b->failure_lock);
        if (index < b->failed_index) {
            b->failed_index = index;
            *b->err = err;
        }
        pthread_mutex_unlock(&b->failure_lock);
    }
    return NULL;
}

bool ctk_parallel(size_t count, unsigned threads, ctk_job *job, void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    batch b = {count, job, context, 0, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, err};
    size_t wanted = threads ? threads : ctk_core_count();
    pthread_t *others = ctk_alloc(&arena, wanted, sizeof *others);
    size_t started = 0;
    while (started + 1 < wanted && started + 1 < count &&
           pthread_create(&others[started], NULL, work, &b) == 0)
        started++;
    work(&b);
    while (started)
        pthread_join(others[--started], NULL);
    return b.failed_index == SIZE_MAX;
}
