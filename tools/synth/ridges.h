/* A finger's ridges, before any touch. */
#pragma once

#include "synth/synth.h"

/* The relief is kept on a grid coarser than the pixels, which makes it quicker to grow. */
#define BTP_RELIEF_PITCH 1.75F
#define BTP_RELIEF_COLUMNS 216
#define BTP_RELIEF_ROWS 272

struct btp_synth_finger {
    uint64_t key; /* for everything else that is particular to this finger */
    float relief[BTP_RELIEF_ROWS][BTP_RELIEF_COLUMNS];
};

/* About 1 on a ridge and -1 in a valley, at pixels from the middle of the fingertip. */
float btp_synth_relief(const btp_synth_finger *finger, float x, float y);
