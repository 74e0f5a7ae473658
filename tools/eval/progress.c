#include "eval/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

struct btp_progress {
    GMutex lock;
    const char *label;
    int total;
    int done;
    bool terminal;
    gint64 started;
    gint64 shown;
};

btp_progress *btp_progress_new(const char *label, int total)
{
    btp_progress *progress = g_new0(btp_progress, 1);

    g_mutex_init(&progress->lock);
    progress->label = label;
    progress->total = MAX(total, 1);
    progress->terminal = isatty(STDERR_FILENO);
    progress->started = progress->shown = g_get_monotonic_time();
    return progress;
}

static void show(const btp_progress *progress)
{
    static const char full[] = "########################";
    int width = sizeof full - 1;
    double share = MIN(1.0, (double)progress->done / progress->total);
    double elapsed = (double)(progress->shown - progress->started) / G_TIME_SPAN_SECOND;

    fprintf(stderr, "%s%s [%-*.*s] %d/%d, %.0f s left%s", progress->terminal ? ERASE_LINE : "",
            progress->label, width, (int)(share * width), full, progress->done, progress->total,
            elapsed / share - elapsed, progress->terminal ? "" : "\n");
}

void btp_progress_step(btp_progress *progress)
{
    gint64 interval = progress->terminal ? G_TIME_SPAN_SECOND / 10 : 10 * G_TIME_SPAN_SECOND;
    gint64 now = g_get_monotonic_time();

    g_mutex_lock(&progress->lock);
    progress->done++;
    if (now - progress->shown >= interval) {
        progress->shown = now;
        show(progress);
    }
    g_mutex_unlock(&progress->lock);
}

void btp_progress_free(btp_progress *progress)
{
    if (!progress)
        return;
    if (progress->terminal && progress->shown != progress->started)
        fputs(ERASE_LINE, stderr);
    g_mutex_clear(&progress->lock);
    g_free(progress);
}
