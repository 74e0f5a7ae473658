#pragma once

#include <stdint.h>

/* A 640x480 sensor enlarged three times fits, as does the longest swipe. */
#define BTP_IMAGE_MAX_SIDE 4096
#define BTP_IMAGE_MAX_PIXELS (3 << 20)

/* An 8-bit grey scan, row by row without padding, with dark ridges. It owns nothing. */
typedef struct {
    int width;
    int height;
    const uint8_t *pixels;
} btp_image;
