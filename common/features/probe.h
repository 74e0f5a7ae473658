/* One touch, described at anchors spread evenly over its ridge area. */
#pragma once

#include "base/image.h"
#include "features/descriptor.h"
#include "features/model.h"
#include "features/quality.h"

typedef struct {
    int count;
    btp_point *anchors;
    btp_descriptor *descriptors;
    float spacing; /* between neighbouring anchors */
} btp_probe;

/* Sets `*probe`, with at most `budget` anchors, only for a good touch. */
btp_touch btp_probe_read(const btp_model *model, btp_reader_traits reader, const btp_image *image,
                         int budget, btp_probe **probe);
void btp_probe_free(btp_probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_probe, btp_probe_free)
