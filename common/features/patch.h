/* Cuts the patches round anchors, turned to the ridge direction, as the network reads them. */
#pragma once

#include "base/vector.h"
#include "features/field.h"

/* A patch is 48 pixels square, held as 24 x 24 words of 2 x 2 pixels: 0 to 127, centred on 64. */
#define BTP_PATCH_WORDS 24

typedef struct {
    uint32_t word[BTP_PATCH_WORDS * BTP_PATCH_WORDS][BTP_LANES];
} btp_patch_batch;

typedef struct btp_patch_source btp_patch_source;

/* The field must outlive the source. */
btp_patch_source *btp_patch_source_new(const btp_field *field);
void btp_patch_source_free(btp_patch_source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_patch_source, btp_patch_source_free)

/* `count` is 1 to BTP_LANES. Spare lanes repeat the last anchor. */
void btp_patch_cut(const btp_patch_source *source, const btp_point *anchors, int count,
                   btp_patch_batch *batch);
