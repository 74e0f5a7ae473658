/* Image files. Their decoders stay in the tools: no privileged program links this. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/image.h"

/* An image that owns its pixels. */
typedef struct {
    btp_image image;
    uint8_t pixels[];
} btp_picture;

/* All black. */
static inline btp_picture *btp_picture_new(int width, int height)
{
    btp_picture *picture = g_malloc0(sizeof *picture + (size_t)width * (size_t)height);

    picture->image = (btp_image){width, height, picture->pixels};
    return picture;
}

/*
 * Reads PNG, TIFF, BMP or PGM, whatever the file is called. Colour becomes grey, and transparency
 * white. The limits of base/image.h are checked before decoding. Errors name the file.
 */
btp_picture *btp_picture_load(const char *path, GError **error);

/* Writes PGM if the path ends in ".pgm", and PNG otherwise. */
bool btp_picture_save(const btp_image *image, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_picture, g_free)
