/* Minutiae with angles, for the paper's pipeline alone: logins use no minutiae. */
#pragma once

#include <glib.h>

#include "base/image.h"

typedef struct {
    float x;
    float y;
    float angle; /* radians from the x axis towards the y axis, into the line that ends here */
} btp_minutia;

/* An array of btp_minutia, for an image of about 500 dpi. It may be empty. */
GArray *btp_minutiae_find(const btp_image *image);
