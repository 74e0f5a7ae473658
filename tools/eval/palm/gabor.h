/* Complex Gabor filters with a round envelope and no response to a flat image. */
#pragma once

#include "base/image.h"

#define BTP_PALM_SIDE 128
/* Every second pixel is enough: the narrowest envelope in use is over four pixels wide. */
#define BTP_GABOR_SIDE (BTP_PALM_SIDE / 2)
#define BTP_GABOR_MAX_SIGMA 18

typedef float btp_gabor_plane[BTP_GABOR_SIDE][BTP_GABOR_SIDE];

/* Indexed [x][y]. */
typedef struct {
    btp_gabor_plane real;
    btp_gabor_plane imaginary;
} btp_gabor_response;

/*
 * Filters a palm, mirrored at its edges, at `count` orientations spread evenly over half a turn
 * from the x axis. The frequency is in cycles a pixel.
 */
void btp_gabor_filter(const btp_image *palm, double frequency, double sigma, int count,
                      btp_gabor_response *responses);
