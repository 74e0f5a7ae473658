#include "eval/rank_paper/protocol.h"

#include <math.h>

#include "eval/rank_code.h"
#include "eval/seeds.h"

btp_vectors *btp_vectors_new(int dimension)
{
    btp_vectors *vectors = g_new(btp_vectors, 1);
    vectors->dimension = dimension;
    vectors->fingers = g_array_new(false, false, sizeof(int));
    vectors->values = g_array_new(false, false, sizeof(int16_t));
    return vectors;
}

void btp_vectors_add(btp_vectors *vectors, int finger, const double *values)
{
    double largest = 0;
    for (int i = 0; i < vectors->dimension; i++)
        largest = fmax(largest, fabs(values[i]));
    for (int i = 0; i < vectors->dimension; i++) {
        int16_t value = (int16_t)(largest > 0 ? lround(values[i] / largest * INT16_MAX) : 0);
        g_array_append_val(vectors->values, value);
    }
    g_array_append_val(vectors->fingers, finger);
}

void btp_vectors_free(btp_vectors *vectors)
{
    if (!vectors)
        return;
    g_array_unref(vectors->fingers);
    g_array_unref(vectors->values);
    g_free(vectors);
}

static const int16_t *vector_at(const btp_vectors *vectors, guint index)
{
    return &g_array_index(vectors->values, int16_t, (size_t)index * (size_t)vectors->dimension);
}

btp_scores *btp_fvc_scores(const GArray *fingers, double (*compare)(guint a, guint b, void *data),
                           void *data)
{
    const int *finger = &g_array_index(fingers, int, 0);
    btp_scores *scores = btp_scores_new();

    for (guint a = 0; a < fingers->len; a++) {
        bool first = a == 0 || finger[a - 1] != finger[a];
        guint b = a + 1;

        for (; b < fingers->len && finger[b] == finger[a]; b++)
            btp_scores_add(scores, true, compare(a, b, data));
        for (; first && b < fingers->len; b++)
            if (finger[b - 1] != finger[b])
                btp_scores_add(scores, false, compare(a, b, data));
    }
    return scores;
}

typedef struct {
    const btp_rank_hash *layout; /* any hash of the codes' shape */
    uint32_t *codes;
} hashed_vectors;

static double share_equal(guint a, guint b, void *data)
{
    const hashed_vectors *hashed = data;
    size_t words = btp_rank_code_words(hashed->layout);
    int equal =
        btp_rank_agreement(hashed->layout, hashed->codes + a * words, hashed->codes + b * words);
    return (double)equal / hashed->layout->shape.m;
}

/* How many vectors, from `first` on, are hashed under one seed. */
static guint sharing_seed(const GArray *fingers, guint first, btp_token token)
{
    const int *finger = &g_array_index(fingers, int, 0);
    guint end = token == BTP_TOKEN_LOST ? fingers->len : first + 1;

    while (token == BTP_TOKEN_GENUINE && end < fingers->len && finger[end] == finger[first])
        end++;
    return end - first;
}

btp_scores *btp_hashed_scores(const btp_vectors *vectors, btp_rank_shape shape, btp_token token,
                              int round)
{
    g_autoptr(btp_rank_hash) first = btp_rank_hash_new(shape, btp_test_seed_for(round, 0).bytes);
    size_t words = btp_rank_code_words(first);
    g_autofree uint32_t *codes = g_new(uint32_t, vectors->fingers->len * words);

    for (guint at = 0, count = 0; at < vectors->fingers->len; at += count) {
        g_autoptr(btp_rank_hash) own =
            at > 0 ? btp_rank_hash_new(shape, btp_test_seed_for(round, (int)at).bytes) : NULL;

        count = sharing_seed(vectors->fingers, at, token);
        btp_rank_hash_apply(own ? own : first, vector_at(vectors, at), count, codes + at * words);
    }
    return btp_fvc_scores(vectors->fingers, share_equal, &(hashed_vectors){first, codes});
}

double btp_hashed_eer(const btp_vectors *vectors, btp_rank_shape shape, btp_token token,
                      double each[BTP_PAPER_SEEDS])
{
    double sum = 0;

    for (int round = 0; round < BTP_PAPER_SEEDS; round++) {
        g_autoptr(btp_scores) scores = btp_hashed_scores(vectors, shape, token, round);
        double eer = btp_scores_eer(scores);

        sum += eer;
        if (each)
            each[round] = eer;
    }
    return sum / BTP_PAPER_SEEDS;
}

static double cosine(guint a, guint b, void *data)
{
    const btp_vectors *vectors = data;
    const int16_t *x = vector_at(vectors, a);
    const int16_t *y = vector_at(vectors, b);
    double xy = 0, xx = 0, yy = 0;

    for (int i = 0; i < vectors->dimension; i++) {
        xy += x[i] * y[i];
        xx += x[i] * x[i];
        yy += y[i] * y[i];
    }
    return xy == 0 ? 0 : xy / sqrt(xx * yy);
}

btp_scores *btp_cosine_scores(const btp_vectors *vectors)
{
    return btp_fvc_scores(vectors->fingers, cosine, (void *)vectors);
}

GArray *btp_pseudo_impostor_scores(const btp_vectors *vectors, btp_rank_shape shape, int renewals)
{
    g_autoptr(btp_rank_hash) first = btp_rank_hash_new(shape, btp_test_seed_for(0, 0).bytes);
    guint count = vectors->fingers->len;
    size_t words = count * btp_rank_code_words(first);
    g_autofree uint32_t *codes = g_new(uint32_t, 2 * words);
    GArray *scores = g_array_new(false, false, sizeof(double));

    btp_rank_hash_apply(first, vector_at(vectors, 0), count, codes);
    for (int round = 1; round <= renewals; round++) {
        g_autoptr(btp_rank_hash) hash = btp_rank_hash_new(shape, btp_test_seed_for(round, 0).bytes);

        btp_rank_hash_apply(hash, vector_at(vectors, 0), count, codes + words);
        for (guint i = 0; i < count; i++) {
            double score = share_equal(i, count + i, &(hashed_vectors){first, codes});
            g_array_append_val(scores, score);
        }
    }
    return scores;
}
