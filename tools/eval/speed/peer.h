/* The installed libfprint's own matcher, driven through its virtual reader to be timed. */
#pragma once

#include <fprint.h>

#include "eval/dataset.h"

typedef struct btp_peer btp_peer;

/* Processor time. Getting the image into the reader is left out. */
typedef struct {
    double extraction_ms;
    double matching_ms;
} btp_peer_timing;

/* Sets environment variables, so no other thread may be running. Opens no real reader. */
btp_peer *btp_peer_new(GError **error);
/* Offers the samples in turn until five are taken. `*print` is NULL if libfprint can use none. */
bool btp_peer_enrol(btp_peer *peer, const btp_sample *samples, int count, FpPrint **print,
                    GError **error);
/* An image without minutiae is a reject, not an error. */
bool btp_peer_verify(btp_peer *peer, FpPrint *print, const btp_image *image,
                     btp_peer_timing *timing, GError **error);
void btp_peer_free(btp_peer *peer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_peer, btp_peer_free)
