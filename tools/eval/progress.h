/* Progress on stderr: a bar on a terminal, and elsewhere a line every ten seconds. */
#pragma once

#include <glib.h>

typedef struct btp_progress btp_progress;

/* The label must outlive it. */
btp_progress *btp_progress_new(const char *label, int total);
/* Counts one more item as done. Any thread may call it. */
void btp_progress_step(btp_progress *progress);
/* Erases the bar. */
void btp_progress_free(btp_progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_progress, btp_progress_free)
