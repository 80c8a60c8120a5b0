#include "ctk/archive/spool.h"

#include "ctk/base/fs.h"
#include "ctk/base/interrupt.h"

#include <sys/param.h>

void ctk_spool_init(ctk_spool *spool, int fd, const atomic_bool *stop)
{
    *spool = (ctk_spool){fd, stop, PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

void ctk_spool_grow(ctk_spool *spool, uint64_t size)
{
    pthread_mutex_lock(&spool->lock);
    spool->available += size;
    pthread_cond_broadcast(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
}

void ctk_spool_end(ctk_spool *spool, const ctk_error *failure)
{
    pthread_mutex_lock(&spool->lock);
    spool->ended = true;
    spool->failure = failure;
    pthread_cond_broadcast(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
}

static bool is_ready(ctk_span span, uint64_t size)
{
    return span.spool->ended || MIN(span.start + size, span.end) <= span.spool->available;
}

bool ctk_span_ready(ctk_span span, uint64_t size)
{
    pthread_mutex_lock(&span.spool->lock);
    const bool ready = is_ready(span, size);
    pthread_mutex_unlock(&span.spool->lock);
    return ready;
}

bool ctk_span_read(ctk_span span, void *data, size_t size, size_t *got, ctk_error *err)
{
    ctk_spool *spool = span.spool;
    pthread_mutex_lock(&spool->lock);
    while (!is_ready(span, size))
        pthread_cond_wait(&spool->changed, &spool->lock);
    const uint64_t end = MIN(spool->available, span.end);
    const ctk_error *failure = spool->failure;
    pthread_mutex_unlock(&spool->lock);
    *got = 0;
    if (failure)
        *err = *failure;
    if (failure || !ctk_keep_going(spool->stop, err))
        return false;
    if (span.start >= end)
        return true;
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(spool->fd, data, MIN(size, end - span.start), (off_t)span.start));
    if (count < 0)
        return ctk_fail_errno(err, "cannot read the archive");
    *got = (size_t)count;
    return true;
}
