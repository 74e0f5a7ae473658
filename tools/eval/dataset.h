/* A folder of images named FINGER_IMPRESSION.png (or .tif, .tiff, .bmp, .pgm), all in memory. */
#pragma once

#include "eval/picture.h"

typedef struct {
    char *file; /* without the folder; valid UTF-8 with no control characters */
    int number; /* the impression's, from the name */
    int finger; /* index into the set's fingers */
    btp_image image;
} btp_sample;

typedef struct {
    char *name; /* everything before the last underscore */
    int count;
    btp_sample *samples; /* by rising number */
} btp_sample_finger;

/* Fingers are in strverscmp order, and the samples run finger by finger. */
typedef struct {
    int finger_count;
    btp_sample_finger *fingers;
    int sample_count;
    btp_sample *samples;
    btp_picture **pictures; /* own the samples' pixels */
} btp_dataset;

/*
 * Hidden files and files of other types are passed over. It is an error if an image is misnamed,
 * repeats another's finger and number or cannot be read, or if there is none.
 */
btp_dataset *btp_dataset_load(const char *folder, GError **error);
void btp_dataset_free(btp_dataset *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_dataset, btp_dataset_free)
