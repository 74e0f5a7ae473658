#include "protect/rank_hash.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/secret.h"
#include "base/vector.h"

enum {
    MAX_PLANES = 16
};

typedef float lane_floats[BTP_LANES];

static bool valid(btp_rank_shape shape)
{
    return shape.k >= 2 && shape.k <= shape.dimension &&
           shape.dimension <= BTP_RANK_MAX_DIMENSION && shape.p >= 1 &&
           shape.p <= BTP_RANK_MAX_ORDER && shape.m >= 1 &&
           shape.m <= BTP_RANK_MAX_PICKS / (shape.k * shape.p);
}

btp_rank_hash *btp_rank_hash_new(btp_rank_shape shape, const uint8_t seed[BTP_SEED_SIZE])
{
    if (!valid(shape))
        return NULL;

    size_t picks = (size_t)shape.m * (size_t)shape.k * (size_t)shape.p;
    btp_rank_hash *hash = btp_secret_new(1, sizeof *hash + picks * sizeof *hash->picks);
    btp_autosecret uint16_t *order = btp_secret_new((size_t)shape.dimension, sizeof *order);
    btp_stream stream;

    hash->shape = shape;
    hash->planes = (int)g_bit_storage((gulong)shape.k - 1);
    hash->plane_words = (shape.m + BTP_RANK_WORD_BITS - 1) / BTP_RANK_WORD_BITS;
    for (int i = 0; i < shape.dimension; i++)
        order[i] = (uint16_t)i;

    btp_stream_init(&stream, seed, "btp-rank");
    for (int symbol = 0; symbol < shape.m; symbol++)
        for (int factor = 0; factor < shape.p; factor++) {
            /* A uniform shuffle is independent of the order that it starts from. */
            btp_stream_shuffle(&stream, order, (size_t)shape.dimension, (size_t)shape.k);
            for (int place = 0; place < shape.k; place++)
                hash->picks[(symbol * shape.k + place) * shape.p + factor] = order[place];
        }
    btp_stream_wipe(&stream);
    return hash;
}

void btp_rank_hash_free(btp_rank_hash *hash)
{
    btp_secret_free(hash);
}

size_t btp_rank_code_words(const btp_rank_hash *hash)
{
    return (size_t)hash->planes * (size_t)hash->plane_words;
}

/* One word of each plane, for a batch of vectors. */
BTP_VECTORISED static void hash_word(const btp_rank_hash *hash, const float *values, int word,
                                     uint32_t planes[restrict][BTP_LANES])
{
    btp_rank_shape shape = hash->shape;
    const uint16_t *pick = hash->picks + (ptrdiff_t)word * BTP_RANK_WORD_BITS * shape.k * shape.p;

    for (int bit = 0; bit < MIN(BTP_RANK_WORD_BITS, shape.m - word * BTP_RANK_WORD_BITS); bit++) {
        lane_floats best, product;
        uint32_t winner[BTP_LANES] = {0};

        for (int lane = 0; lane < BTP_LANES; lane++)
            best[lane] = -INFINITY;
        for (int place = 0; place < shape.k; place++) {
            memcpy(product, values + (size_t)*pick++ * BTP_LANES, sizeof product);
            for (int factor = 1; factor < shape.p; factor++, pick++)
                for (int lane = 0; lane < BTP_LANES; lane++)
                    product[lane] *= values[*pick * BTP_LANES + lane];
            for (int lane = 0; lane < BTP_LANES; lane++) {
                winner[lane] = product[lane] > best[lane] ? (uint32_t)place : winner[lane];
                best[lane] = product[lane] > best[lane] ? product[lane] : best[lane];
            }
        }
        for (int plane = 0; plane < hash->planes; plane++)
            for (int lane = 0; lane < BTP_LANES; lane++)
                planes[plane][lane] |= (winner[lane] >> plane & 1) << bit;
    }
}

void btp_rank_hash_apply(const btp_rank_hash *hash, const int16_t *vectors, size_t count,
                         uint32_t *codes)
{
    size_t dimension = (size_t)hash->shape.dimension;
    btp_autosecret float *values = btp_secret_new(dimension, sizeof(lane_floats));

    for (size_t first = 0; first < count; first += BTP_LANES) {
        size_t lanes = MIN(BTP_LANES, count - first);

        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t i = 0; i < dimension; i++)
                values[i * BTP_LANES + lane] = vectors[(first + lane) * dimension + i];
        for (int word = 0; word < hash->plane_words; word++) {
            uint32_t planes[MAX_PLANES][BTP_LANES] = {0};

            hash_word(hash, values, word, planes);
            for (size_t lane = 0; lane < lanes; lane++) {
                uint32_t *code = codes + (first + lane) * btp_rank_code_words(hash);

                for (int plane = 0; plane < hash->planes; plane++)
                    code[plane * hash->plane_words + word] = planes[plane][lane];
            }
        }
    }
}
