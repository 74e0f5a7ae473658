/*
 * Grids of floats. The features stage uses only arithmetic that IEEE 754 rounds exactly, and no
 * sine or exponential from libm, so that every machine gets the same bits.
 */
#pragma once

#include <glib.h>

#include "base/image.h"
#include "features/descriptor.h"

typedef struct {
    int width;
    int height;
    float value[];
} btp_plane;

btp_plane *btp_plane_new(int width, int height);
void btp_plane_free(btp_plane *plane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_plane, btp_plane_free)

/* The image shrunk by `factor`, then cut or carried outwards to the given size. */
btp_plane *btp_plane_shrink(const btp_image *image, float factor, int width, int height);
/* A bell-shaped blur whose standard deviation is about 0.38 (radius + 1). */
btp_plane *btp_plane_blur(const btp_plane *plane, int radius);
/* Bilinear, with the edges carried outwards. */
float btp_plane_at(const btp_plane *plane, btp_point point);

#define btp_plane_row(plane, y) ((plane)->value + (ptrdiff_t)(y) * (plane)->width)

static inline int btp_plane_size(const btp_plane *plane)
{
    return plane->width * plane->height;
}
