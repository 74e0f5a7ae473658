/*
 * What the key scheme quantises: many sums of a descriptor's values, with signs drawn from the
 * seed. DROBA needs several times more features than bits, to find enough reliable ones.
 */
#pragma once

#include "features/probe.h"
#include "protect/stream.h"

#define BTP_KEY_FEATURES 1024
/* Descriptors are projected this many side by side. */
#define BTP_KEY_BATCH 64

typedef struct {
    const float *mean; /* the model's, taken from each value first */
    /* Feature f is row f % 128 of the Hadamard matrix, on the values times gains[f / 128]. */
    float gains[BTP_KEY_FEATURES / BTP_DESCRIPTOR_SIZE][BTP_DESCRIPTOR_SIZE];
} btp_key_projection;

typedef struct {
    float value[BTP_KEY_FEATURES][BTP_KEY_BATCH];
} btp_key_batch;

/* Free it with btp_secret_free. */
btp_key_projection *btp_key_projection_new(const uint8_t seed[BTP_SEED_SIZE],
                                           const btp_model *model);
/* Standardised features of up to a batch of descriptors. Unused columns become zero. */
void btp_key_project(const btp_key_projection *projection, const btp_descriptor *descriptors,
                     int count, btp_key_batch *features);

/* A touch, quantised. Anchor a is in lane 2a, and the other way round in lane 2a + 1. */
typedef struct btp_key_probe {
    const btp_model *model;
    const btp_probe *touch;
    int lanes;
    int stride;         /* the lanes, rounded up to whole batches */
    uint8_t *intervals; /* of feature f in a lane: [f * stride + lane] */
} btp_key_probe;
