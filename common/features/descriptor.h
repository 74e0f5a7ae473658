/* What the features stage hands to the protect stage. */
#pragma once

#include <stdint.h>

#define BTP_DESCRIPTOR_SIZE 128
/* A descriptor's length, to within rounding: each value has a spread of about 32. */
#define BTP_DESCRIPTOR_NORM 362

/*
 * The skin round an anchor, turned to the ridge direction. Ridges have no head or tail, so the same
 * skin can come out either way round; btp_descriptor_turn gives the other way.
 */
typedef struct {
    int8_t value[BTP_DESCRIPTOR_SIZE];
} btp_descriptor;

/* Scales the values to the usual length. */
btp_descriptor btp_descriptor_from(const float value[BTP_DESCRIPTOR_SIZE]);
btp_descriptor btp_descriptor_turn(const btp_descriptor *descriptor);
float btp_descriptor_cosine(const btp_descriptor *a, const btp_descriptor *b);
/* The cosine of `one` with each of `many`, the nearer way round, times INT8_MAX. */
void btp_descriptor_compare(const btp_descriptor *one, const btp_descriptor *many, int count,
                            int8_t *cosines);

/* In the pixels of a scan that has been brought to the model's ridge period. */
typedef struct {
    float x;
    float y;
} btp_point;

/* The reader as an enrolment saw it, in coarse steps: quarter octaves and half octaves. */
typedef struct {
    uint8_t scale;
    uint8_t contrast;
} btp_reader_traits;
