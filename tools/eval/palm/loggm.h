/* LogGM: the mean and deviation of the log Gabor magnitude, block by block. */
#pragma once

#include "eval/palm/gabor.h"

#define BTP_LOGGM_SCALES 5
#define BTP_LOGGM_ORIENTATIONS 8
/* The whole palm, its quarters and its sixteenths. */
#define BTP_LOGGM_BLOCKS (1 + 4 + 16)
#define BTP_LOGGM_SIZE (BTP_LOGGM_SCALES * BTP_LOGGM_ORIENTATIONS * BTP_LOGGM_BLOCKS * 2)

/* Ordered by scale (finest first), orientation, block, then mean and deviation. */
void btp_loggm(const btp_image *palm, float values[BTP_LOGGM_SIZE]);
