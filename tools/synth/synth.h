/*
 * Synthetic fingers at 500 dpi. The same numbers give the same pixels on every machine, so tests
 * can name a finger instead of storing it.
 */
#pragma once

#include "eval/picture.h"

#define BTP_SYNTH_MIN_SCALE 0.25
#define BTP_SYNTH_MAX_SCALE 4.0

typedef struct btp_synth_finger btp_synth_finger;

typedef enum {
    BTP_SYNTH_FULL,  /* 320 x 360 */
    BTP_SYNTH_SMALL, /* 128 x 128 */
    BTP_SYNTH_SWIPE, /* 144 x 384, unevenly stretched and drifting sideways */
} btp_synth_sensor;

/* All zero is a full sensor at 500 dpi. */
typedef struct {
    btp_synth_sensor sensor;
    float scale; /* of 500 dpi; 0 means 1 */
    bool still;  /* vary the skin's condition, but neither pose nor distortion */
} btp_synth_options;

btp_synth_finger *btp_synth_finger_new(uint32_t seed, uint32_t number);
void btp_synth_finger_free(btp_synth_finger *finger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_synth_finger, btp_synth_finger_free)

/* Impressions with neighbouring numbers land on different spots, as an enrolment asks. */
btp_picture *btp_synth_touch(const btp_synth_finger *finger, uint32_t impression,
                             btp_synth_options options);
