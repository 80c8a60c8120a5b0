#include "fetch.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <sys/ioctl.h>
#include <sys/param.h>

enum {
    BAR_WIDTH = 16,
    REDRAW_MS = 100,
    PLAIN_LINE_MS = 10000
};

struct ctk_progress {
    pthread_mutex_t lock;
    bool interactive;
    uint64_t total;
    uint64_t done;
    uint64_t moved; /* by this run, for the rate */
    size_t files;
    size_t files_done;
    uint64_t started_at;
    uint64_t shown_at;
};

static void clear(void *progress)
{
    if (((ctk_progress *)progress)->interactive)
        ctk_log_status(NULL);
}

ctk_progress *ctk_progress_begin(ctk_arena *arena, size_t files, uint64_t total)
{
    ctk_progress *p = CTK_NEW(arena, ctk_progress);
    *p = (ctk_progress){PTHREAD_MUTEX_INITIALIZER, ctk_log_is_interactive(), total, .files = files};
    p->started_at = ctk_now_ms();
    p->shown_at = p->interactive ? 0 : p->started_at;
    ctk_arena_defer(arena, clear, p);
    return p;
}

static const char *describe(ctk_arena *arena, const ctk_progress *p, uint64_t now)
{
    uint64_t done = MIN(p->done, p->total);
    double rate = (double)p->moved * 1000 / (double)(now - p->started_at + 1);
    const char *amount =
        ctk_format(arena, "%s of %s, %s/s", ctk_human_size(arena, done),
                   ctk_human_size(arena, p->total), ctk_human_size(arena, (uint64_t)rate));
    if (done == p->total)
        return ctk_format(arena, "%s, %zu to finish", amount, p->files - p->files_done);
    uint64_t left = (uint64_t)((double)(p->total - done) / (rate + 1));
    return ctk_format(arena, "%s, %ju:%02ju left", amount, (uintmax_t)left / 60,
                      (uintmax_t)left % 60);
}

static void show(ctk_progress *p)
{
    uint64_t now = ctk_now_ms();
    if (now - p->shown_at < (p->interactive ? REDRAW_MS : PLAIN_LINE_MS))
        return;
    p->shown_at = now;
    CTK_SCOPED_ARENA(arena);
    if (!p->interactive) {
        ctk_info("  %s", describe(&arena, p, now));
        return;
    }
    char bar[BAR_WIDTH + 1] = "";
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = (i + 1) * p->total <= p->done * BAR_WIDTH ? '#' : '-';
    char *line = ctk_format(&arena, "[%s] %s", bar, describe(&arena, p, now));
    /* A line that wraps cannot be drawn over. */
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col &&
        strlen(line) >= window.ws_col)
        line[window.ws_col - 1] = '\0';
    ctk_log_status(line);
}

void ctk_progress_add(ctk_progress *progress, int64_t size)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->done += (uint64_t)size;
    progress->moved += size > 0 ? (uint64_t)size : 0;
    show(progress);
    pthread_mutex_unlock(&progress->lock);
}

void ctk_progress_file(const ctk_fetch *finished)
{
    CTK_SCOPED_ARENA(arena);
    ctk_progress *progress = finished->progress;
    const ctk_blob *blob = &finished->blob;
    const char *verb = finished->key ? "unpacked" : "copied";
    pthread_mutex_lock(&progress->lock);
    progress->files_done++;
    progress->done += finished->consume ? 0 : blob->size;
    if (progress->interactive)
        show(progress);
    else if (finished->consume)
        ctk_info("  [%zu/%zu] %s %s (%s)", progress->files_done, progress->files,
                 finished->downloaded ? "fetched" : verb, blob->name,
                 ctk_human_size(&arena, blob->size));
    pthread_mutex_unlock(&progress->lock);
}
