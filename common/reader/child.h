/* Starts btp-reader without privileges, and makes sure that it ends. */
#pragma once

#include "reader/reader.h"

typedef struct {
    GPid pid;
    int socket; /* to the helper's standard input */
} btp_child;

bool btp_child_start(const btp_reader_options *options, btp_child *child,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Hangs up, and kills whatever is left after `grace`. */
void btp_child_stop(btp_child *child, GTimeSpan grace);
