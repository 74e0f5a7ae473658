/*
 * Real features to reliable bits: equal-probability quantisation, and detection rate optimised bit
 * allocation (DROBA). Features come standardised, to mean 0 and spread 1 over the population.
 */
#pragma once

#include <glib.h>

#include "protect/bits.h"

#define BTP_DROBA_MAX_BITS 3

/* One feature over one owner's samples. */
typedef struct {
    float mean;
    float spread;
} btp_droba_feature;

/* The population's usual within-owner spread, and how many samples' worth of trust it gets. */
typedef struct {
    float spread;
    float weight;
} btp_droba_prior;

/* Of `count` >= 1 samples. A few give a poor variance, so it is shrunk toward the prior's. */
btp_droba_feature btp_droba_estimate(const float *samples, int count, btp_droba_prior prior);

/* Which of eight equally likely intervals each value falls in, from 0 for the lowest. */
void btp_droba_quantise(const float *values, size_t count, uint8_t *intervals);

/* The logarithm of the chance that another sample falls in the same interval as the mean. */
double btp_droba_log_detection(btp_droba_feature feature, int bits);

/*
 * Gives out `total` bits, one at a time, each to the feature where it lowers the detection rate
 * least. Fills `allocation[count]`; false if the features cannot hold that many.
 */
bool btp_droba_allocate(const btp_droba_feature *features, int count, int total,
                        uint8_t *allocation) G_GNUC_WARN_UNUSED_RESULT;
/* The same, but exactly `used` of the features get any. */
bool btp_droba_allocate_among(const btp_droba_feature *features, int count, int total, int used,
                              uint8_t *allocation) G_GNUC_WARN_UNUSED_RESULT;

/* One bit of one feature's Gray code. A shorter code is the leading bits of a longer one. */
typedef struct {
    uint16_t feature;
    uint8_t mask;
} btp_droba_bit;

/* The bit of `feature` that comes after `last` in a list. */
static inline btp_droba_bit btp_droba_next_bit(btp_droba_bit last, int feature)
{
    const int mask = feature == last.feature ? last.mask >> 1 : 1 << (BTP_DROBA_MAX_BITS - 1);
    return (btp_droba_bit){(uint16_t)feature, (uint8_t)mask};
}

/* Lists an allocation's bits, feature by feature. */
void btp_droba_list_bits(const uint8_t *allocation, int count, btp_droba_bit *list);

/* Reads the `length` listed bits of a sample whose feature f is at intervals[f * stride]. */
void btp_droba_read_bits(const btp_droba_bit *list, int length, const uint8_t *intervals,
                         size_t stride, btp_bits *string);
