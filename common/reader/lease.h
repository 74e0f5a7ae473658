/* The right to use the reader, which one process has at a time, and all that can cut it short. */
#pragma once

#include "reader/reader.h"

/* For the finger to lift and the device to close. A new claim waits longer than this. */
#define BTP_LEASE_CLOSE_TIME (2 * G_TIME_SPAN_SECOND)

typedef struct btp_lease btp_lease;

btp_lease *btp_lease_take(const btp_reader_options *options, gint64 deadline, GError **error);
/* Waits for `fd` to be readable. Fails on the deadline, cancelling, sleep or a higher claim. */
bool btp_lease_wait(const btp_lease *lease, int fd, gint64 deadline,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
void btp_lease_free(btp_lease *lease);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_lease, btp_lease_free)
