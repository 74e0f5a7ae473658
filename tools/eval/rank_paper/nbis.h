/* The NBIS minutia detector inside the installed libfprint, on an image from a file. */
#pragma once

#include <fprint.h>

#include "base/image.h"

/* The image with its minutiae and binarised form, or NULL when it has none. Any thread may call. */
FpImage *btp_nbis_detect(const btp_image *image);
