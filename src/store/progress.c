#include "progress.h"

#include "ctk/base/log.h"
#include "ctk/base/wait.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 16,
    REDRAW_MS = 100,
    PLAIN_LINE_MS = 10000
};

void ctk_progress_begin(ctk_progress *progress, size_t files, uint64_t total)
{
    *progress = (ctk_progress){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .interactive = ctk_log_is_interactive(),
        .total = total,
        .files = files,
        .started_at = ctk_now_ms(),
    };
    progress->shown_at = progress->interactive ? 0 : progress->started_at;
}

static const char *describe(ctk_arena *arena, const ctk_progress *p, uint64_t now)
{
    uint64_t done = p->done < p->total ? p->done : p->total;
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

void ctk_progress_file(ctk_progress *progress, const ctk_blob *blob, const char *how)
{
    CTK_SCOPED_ARENA(arena);
    pthread_mutex_lock(&progress->lock);
    progress->files_done++;
    progress->done += how ? 0 : blob->size;
    if (progress->interactive)
        show(progress);
    else if (how)
        ctk_info("  [%zu/%zu] %s %s (%s)", progress->files_done, progress->files, how, blob->name,
                 ctk_human_size(&arena, blob->size));
    pthread_mutex_unlock(&progress->lock);
}

void ctk_progress_end(ctk_progress *progress)
{
    if (progress->interactive)
        ctk_log_status(NULL);
}
