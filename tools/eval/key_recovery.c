#include "eval/key_recovery.h"

#include <math.h>

#include "base/secret.h"
#include "base/vector.h"
#include "protect/key_open.h"

#define SIZE BTP_DESCRIPTOR_SIZE
#define ROUNDS 4

/* The projection as a matrix, both ways up. */
typedef struct {
    float by_value[SIZE][BTP_KEY_FEATURES];
    float by_feature[BTP_KEY_FEATURES][SIZE];
} matrix;

static matrix *matrix_of(const uint8_t seed[BTP_SEED_SIZE], const btp_model *model)
{
    btp_autosecret btp_key_projection *projection = btp_key_projection_new(seed, model);
    btp_autosecret btp_key_batch *column = btp_secret_new(1, sizeof *column);
    static const float no_mean[SIZE];
    matrix *made = g_new(matrix, 1);

    projection->mean = no_mean;
    for (int i = 0; i < SIZE; i++) {
        btp_descriptor unit = {0};

        unit.value[i] = 1;
        btp_key_project(projection, &unit, 1, column);
        for (int f = 0; f < BTP_KEY_FEATURES; f++)
            made->by_value[i][f] = made->by_feature[f][i] = column->value[f][0];
    }
    return made;
}

BTP_VECTORISED static void weigh_rows(const float *rows, const float *weights, int count, int width,
                                      float *restrict sum)
{
    memset(sum, 0, (size_t)width * sizeof *sum);
    for (int row = 0; row < count; row++)
        for (int i = 0; i < width; i++)
            sum[i] += weights[row] * rows[row * width + i];
}

/* Phase retrieval: start from the hints, then keep the signs and put back the known sizes. */
static btp_descriptor recover_cell(const matrix *projection, const btp_key_constants *population,
                                   const btp_key_template *template, const btp_key_cell *cell)
{
    float sizes[BTP_KEY_FEATURES] = {0}, features[BTP_KEY_FEATURES] = {0}, values[SIZE];
    btp_droba_bit list[BTP_KEY_N];

    btp_key_cell_bits(template, cell, list);
    for (int i = 0; i < BTP_KEY_N; i++)
        sizes[list[i].feature]++;
    for (int i = 0; i < BTP_KEY_HINTS; i++)
        features[cell->hints[i] / 2] = cell->hints[i] % 2 ? -1 : 1;
    weigh_rows(*projection->by_feature, features, BTP_KEY_FEATURES, SIZE, values);

    for (int round = 0; round < ROUNDS; round++) {
        weigh_rows(*projection->by_value, values, SIZE, BTP_KEY_FEATURES, features);
        for (int f = 0; f < BTP_KEY_FEATURES; f++)
            features[f] = copysignf(sizes[f], features[f]);
        weigh_rows(*projection->by_feature, features, BTP_KEY_FEATURES, SIZE, values);
    }

    const btp_descriptor centred = btp_descriptor_from(values);
    const float gain = population->population_spread * sqrtf(SIZE) / BTP_DESCRIPTOR_NORM;

    for (int i = 0; i < SIZE; i++)
        values[i] = population->population_mean[i] + gain * (float)centred.value[i];
    return btp_descriptor_from(values);
}

void btp_key_recover(const btp_key_template *template, const uint8_t seed[BTP_SEED_SIZE],
                     const btp_model *model, btp_descriptor *found)
{
    g_autofree matrix *projection = matrix_of(seed, model);

    for (int i = 0; i < template->count; i++)
        found[i] = recover_cell(projection, &model->key, template, &template->cells[i]);
}

bool btp_key_try_recovered(const btp_key_template *template, const uint8_t seed[BTP_SEED_SIZE],
                           const btp_model *model, btp_descriptor *found, int *opened,
                           uint8_t key[BTP_KEY_SIZE])
{
    const size_t count = (size_t) template->count;
    g_autofree btp_key_opening *openings = g_new(btp_key_opening, count);
    const btp_probe guesses = {.count = template->count, .descriptors = found};
    g_autoptr(btp_key_probe) probe = btp_key_probe_new(seed, model, &guesses);

    *opened = 0;
    for (size_t i = 0; i < count; i++)
        *opened += btp_key_open_cell(template, &template->cells[i], probe, &openings[*opened]);
    return btp_key_release(template, openings, *opened, key);
}
