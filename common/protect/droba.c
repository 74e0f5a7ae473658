#include "protect/droba.h"

#include <math.h>
#include <string.h>

#include "base/secret.h"
#include "base/vector.h"

#define FINEST_INTERVALS (1 << BTP_DROBA_MAX_BITS)
/* Samples that agree exactly must not make a feature infinitely reliable. */
#define MIN_SPREAD 1e-3F

/* The standard normal's octiles. Coarser quantisers use every second or fourth. */
static const float edges[FINEST_INTERVALS + 1] = {
    -INFINITY,  -1.1503494F, -0.6744898F, -0.3186394F, 0,
    0.3186394F, 0.6744898F,  1.1503494F,  INFINITY,
};

btp_droba_feature btp_droba_estimate(const float *samples, int count, btp_droba_prior prior)
{
    float mean = 0, squares = prior.weight * prior.spread * prior.spread;
    const float freedom = prior.weight + (float)(count - 1);

    for (int i = 0; i < count; i++)
        mean += samples[i];
    mean /= (float)count;
    for (int i = 0; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    const float spread = freedom > 0 ? sqrtf(squares / freedom) : prior.spread;
    return (btp_droba_feature){mean, MAX(spread, MIN_SPREAD)};
}

static uint8_t interval_of(float value)
{
    int interval = 0;

    for (int i = 1; i < FINEST_INTERVALS; i++)
        interval += value >= edges[i];
    return (uint8_t)interval;
}

BTP_VECTORISED
static void quantise_all(const float *restrict values, size_t count, uint8_t *restrict intervals)
{
    for (size_t i = 0; i < count; i++)
        intervals[i] = interval_of(values[i]);
}

void btp_droba_quantise(const float *values, size_t count, uint8_t *intervals)
{
    quantise_all(values, count, intervals);
}

double btp_droba_log_detection(btp_droba_feature feature, int bits)
{
    const unsigned width = 1U << (BTP_DROBA_MAX_BITS - bits);
    const unsigned lower = interval_of(feature.mean) / width * width;
    const double scale = M_SQRT1_2 / feature.spread;

    /* From the two tails, which keep their precision where the rate itself rounds to 1. */
    return log1p(-0.5 * (erfc((feature.mean - edges[lower]) * scale) +
                         erfc((edges[lower + width] - feature.mean) * scale)));
}

/* A knock-out tournament: node i holds the better of 2i and 2i + 1, and the leaves the features. */
typedef struct {
    int feature;
    double change; /* in the log detection rate, if the feature gets one more bit */
} bid;

static bid next_bid(const btp_droba_feature *features, int feature, int bits)
{
    if (bits == BTP_DROBA_MAX_BITS)
        return (bid){feature, -INFINITY};
    const double now = bits ? btp_droba_log_detection(features[feature], bits) : 0;
    /* fmax turns the NaN of a senseless feature into the last choice, short of a full one. */
    return (bid){feature,
                 fmax(btp_droba_log_detection(features[feature], bits + 1) - now, -G_MAXDOUBLE)};
}

static void play(bid *tree, size_t node)
{
    tree[node] = tree[2 * node + (tree[2 * node + 1].change > tree[2 * node].change)];
}

/* `quota` bounds the first bits, and the further ones. */
static void allocate(const btp_droba_feature *features, int count, int total, int quota[2],
                     uint8_t *allocation)
{
    btp_autosecret bid *tree = btp_secret_new(2 * (size_t)count, sizeof *tree);
    memset(allocation, 0, (size_t)count);
    for (int feature = 0; feature < count; feature++)
        tree[count + feature] = next_bid(features, feature, 0);
    for (size_t node = (size_t)count - 1; node > 0; node--)
        play(tree, node);

    while (total > 0) {
        const int winner = tree[1].feature;
        int *left = &quota[allocation[winner] > 0];

        if (*left > 0) {
            --*left;
            total--;
            tree[count + winner] = next_bid(features, winner, ++allocation[winner]);
        } else {
            tree[count + winner].change = -INFINITY;
        }
        for (size_t node = (size_t)(count + winner) / 2; node > 0; node /= 2)
            play(tree, node);
    }
}

bool btp_droba_allocate(const btp_droba_feature *features, int count, int total,
                        uint8_t *allocation)
{
    if (count < 1 || total < 0 || total > BTP_DROBA_MAX_BITS * count)
        return false;
    allocate(features, count, total, (int[]){total, total}, allocation);
    return true;
}

bool btp_droba_allocate_among(const btp_droba_feature *features, int count, int total, int used,
                              uint8_t *allocation)
{
    if (used < 1 || used > MIN(count, total) || total > BTP_DROBA_MAX_BITS * used)
        return false;
    allocate(features, count, total, (int[]){used, total - used}, allocation);
    return true;
}

void btp_droba_list_bits(const uint8_t *allocation, int count, btp_droba_bit *list)
{
    btp_droba_bit bit = {.feature = UINT16_MAX};

    for (int feature = 0; feature < count; feature++)
        for (int i = 0; i < allocation[feature]; i++)
            *list++ = bit = btp_droba_next_bit(bit, feature);
}

void btp_droba_read_bits(const btp_droba_bit *list, int length, const uint8_t *intervals,
                         size_t stride, btp_bits *string)
{
    for (int limb = 0; limb < BTP_BITS_LIMBS; limb++) {
        uint64_t bits = 0;
        for (int i = MIN(length, 64 * (limb + 1)) - 1; i >= 64 * limb; i--) {
            const unsigned interval = intervals[list[i].feature * stride];
            bits = 2 * bits + (((interval ^ interval >> 1) & list[i].mask) != 0);
        }
        string->limb[limb] = bits;
    }
}
