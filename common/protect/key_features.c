#include "protect/key_features.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

#include "base/secret.h"
#include "base/vector.h"
#include "protect/droba.h"
#include "protect/key_template.h"

#define SIZE BTP_DESCRIPTOR_SIZE
#define BLOCKS (BTP_KEY_FEATURES / SIZE)

btp_key_projection *btp_key_projection_new(const uint8_t seed[BTP_SEED_SIZE],
                                           const btp_model *model)
{
    btp_key_projection *projection = btp_secret_new(1, sizeof *projection);
    const float gain = 1 / (model->key.population_spread * sqrtf(SIZE));
    btp_stream stream;

    projection->mean = model->key.population_mean;
    btp_stream_init(&stream, seed, "keysigns");
    for (int block = 0; block < BLOCKS; block++)
        for (int i = 0; i < SIZE; i++)
            projection->gains[block][i] = gain * (2 * (float)btp_stream_below(&stream, 2) - 1);
    btp_stream_wipe(&stream);
    return projection;
}

static inline void butterfly(float *restrict a, float *restrict b)
{
    for (int lane = 0; lane < BTP_KEY_BATCH; lane++) {
        const float sum = a[lane] + b[lane];
        b[lane] = a[lane] - b[lane];
        a[lane] = sum;
    }
}

BTP_VECTORISED static void transform(const float gains[SIZE], float (*values)[BTP_KEY_BATCH],
                                     float (*rows)[BTP_KEY_BATCH])
{
    for (int i = 0; i < SIZE; i++)
        for (int lane = 0; lane < BTP_KEY_BATCH; lane++)
            rows[i][lane] = gains[i] * values[i][lane];
    for (int reach = 1; reach < SIZE; reach *= 2)
        for (int i = 0; i < SIZE; i++)
            if (!(i & reach))
                butterfly(rows[i], rows[i + reach]);
}

void btp_key_project(const btp_key_projection *projection, const btp_descriptor *descriptors,
                     int count, btp_key_batch *features)
{
    /* The values wait in the last block's rows, which are the last to be overwritten. */
    float(*values)[BTP_KEY_BATCH] = features->value + BTP_KEY_FEATURES - SIZE;

    memset(values, 0, SIZE * sizeof *values);
    for (int lane = 0; lane < count; lane++)
        for (int i = 0; i < SIZE; i++)
            values[i][lane] = (float)descriptors[lane].value[i] - projection->mean[i];
    for (size_t block = 0; block < BLOCKS; block++)
        transform(projection->gains[block], values, features->value + block * SIZE);
}

btp_key_probe *btp_key_probe_new(const uint8_t seed[BTP_SEED_SIZE], const btp_model *model,
                                 const btp_probe *probe)
{
    btp_autosecret btp_key_projection *projection = btp_key_projection_new(seed, model);
    btp_autosecret btp_descriptor *ways = btp_secret_new(BTP_KEY_BATCH, sizeof *ways);
    btp_autosecret btp_key_batch *features = btp_secret_new(1, sizeof *features);
    btp_key_probe *made = btp_secret_new(1, sizeof *made);

    *made = (btp_key_probe){.model = model, .touch = probe, .lanes = 2 * probe->count};
    made->stride = (made->lanes + BTP_KEY_BATCH - 1) / BTP_KEY_BATCH * BTP_KEY_BATCH;
    made->intervals = btp_secret_new(BTP_KEY_FEATURES, (size_t)made->stride);
    for (int first = 0; first < made->lanes; first += BTP_KEY_BATCH) {
        const int lanes = MIN(made->lanes - first, BTP_KEY_BATCH);

        for (int lane = 0; lane < lanes; lane += 2) {
            ways[lane] = probe->descriptors[(first + lane) / 2];
            ways[lane + 1] = btp_descriptor_turn(&ways[lane]);
        }
        btp_key_project(projection, ways, lanes, features);
        for (int f = 0; f < BTP_KEY_FEATURES; f++)
            btp_droba_quantise(features->value[f], BTP_KEY_BATCH,
                               &made->intervals[f * made->stride + first]);
    }
    return made;
}

void btp_key_probe_free(btp_key_probe *probe)
{
    if (probe)
        btp_secret_free(probe->intervals);
    btp_secret_free(probe);
}
