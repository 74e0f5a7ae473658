/* Gradient descent on a softened maximum, for a batch of codes side by side. */
#include "eval/protection/recover.h"

#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "eval/protection/signs.h"
#include "eval/rank_code.h"
#include "protect/rank_template.h"

enum {
    SIZE = BTP_DESCRIPTOR_SIZE,
    STEPS = 150,
    RANDOM_STARTS = 4,
};

#define FIRST_SHARPNESS 1.0F
#define LAST_SHARPNESS 6.0F
#define FIRST_STRIDE 0.3F
#define LAST_STRIDE 0.02F
/* Lets the informed search reach directions in which other people's descriptors hardly vary. */
#define COVARIANCE_FLOOR 0.05F

#define EACH_LANE for (int lane = 0; lane < BTP_LANES; lane++)

typedef float lanes[BTP_LANES];

typedef struct {
    lanes value[SIZE];
} batch;

typedef struct {
    const btp_rank_hash *hash;
    btp_recovery_method method;
    const btp_background *others;
    const uint32_t *other_codes;
    GRand *chance;
} attack;

const char *btp_recovery_name(btp_recovery_method method)
{
    static const char *const names[] = {"descent", "signs first", "informed"};
    return names[method];
}

btp_background *btp_background_new(const GArray *descriptors)
{
    size_t size = descriptors->len * sizeof(btp_descriptor);
    btp_background *others = g_malloc0(sizeof *others + size);
    float scale =
        (float)SIZE / (BTP_DESCRIPTOR_NORM * BTP_DESCRIPTOR_NORM) / (float)descriptors->len;

    others->count = (int)descriptors->len;
    memcpy(others->descriptors, descriptors->data, size);
    for (const btp_descriptor *each = others->descriptors;
         each < others->descriptors + others->count; each++)
        for (int i = 0; i < SIZE; i++)
            for (int j = 0; j < SIZE; j++)
                others->covariance[i][j] += scale * (float)(each->value[i] * each->value[j]);
    for (int i = 0; i < SIZE; i++)
        others->covariance[i][i] += COVARIANCE_FLOOR;
    return others;
}

/* (1 + t/16)^16, which is near enough to exp(t) for t <= 0, and vectorises. */
static inline float rough_exp(float t)
{
    float power = 1 + t / 16;
    power = (power + fabsf(power)) / 2;
    power *= power;
    power *= power;
    power *= power;
    return power * power;
}

/* The softmax of one symbol's k products, left unnormalised in `weights`. */
static inline void soften(const btp_rank_shape *shape, const uint16_t *picks, const batch *x,
                          float sharpness, lanes *restrict weights, float *restrict total)
{
    lanes top;

    EACH_LANE top[lane] = -INFINITY;
    for (int place = 0; place < shape->k; place++) {
        lanes product;
        EACH_LANE product[lane] = sharpness;
        for (int factor = 0; factor < shape->p; factor++, picks++)
            EACH_LANE product[lane] *= x->value[*picks][lane];
        EACH_LANE weights[place][lane] = product[lane];
        EACH_LANE top[lane] = product[lane] > top[lane] ? product[lane] : top[lane];
    }
    for (int place = 0; place < shape->k; place++)
        EACH_LANE total[lane] += weights[place][lane] = rough_exp(weights[place][lane] - top[lane]);
}

/* Of the log-likelihood that each symbol's winner wins. */
BTP_VECTORISED static void gradient(const btp_rank_hash *hash, const float *winners, const batch *x,
                                    float sharpness, batch *restrict slope)
{
    btp_rank_shape shape = hash->shape;
    const uint16_t *picks = hash->picks;
    lanes weights[SIZE];

    memset(slope, 0, sizeof *slope);
    for (int symbol = 0; symbol < shape.m; symbol++, winners += BTP_LANES) {
        lanes total = {0};

        soften(&shape, picks, x, sharpness, weights, total);
        EACH_LANE total[lane] = 1 / total[lane];
        for (int place = 0; place < shape.k; place++, picks += shape.p)
            for (int factor = 0; factor < shape.p; factor++) {
                lanes pull;
                EACH_LANE pull[lane] =
                    (float)(winners[lane] == (float)place) - weights[place][lane] * total[lane];
                for (int other = 0; other < shape.p; other++)
                    if (other != factor)
                        EACH_LANE pull[lane] *= x->value[picks[other]][lane];
                EACH_LANE slope->value[picks[factor]][lane] += pull[lane];
            }
    }
}

BTP_VECTORISED static batch along_covariance(const btp_background *others, const batch *slope)
{
    batch result = {{{0}}};

    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            EACH_LANE result.value[j][lane] += others->covariance[i][j] * slope->value[i][lane];
    return result;
}

/* To a root mean square of 1. */
BTP_VECTORISED static void normalise(batch *x)
{
    lanes scale = {0};

    for (int i = 0; i < SIZE; i++)
        EACH_LANE scale[lane] += x->value[i][lane] * x->value[i][lane];
    EACH_LANE scale[lane] = 1 / sqrtf(scale[lane] / SIZE + 1e-20F);
    for (int i = 0; i < SIZE; i++)
        EACH_LANE x->value[i][lane] *= scale[lane];
}

static const btp_descriptor *nearest_other(const attack *run, const uint32_t *code)
{
    size_t words = btp_rank_code_words(run->hash);
    int nearest = 0, most = -1;

    for (int n = 0; n < run->others->count; n++) {
        int equal = btp_rank_agreement(run->hash, code, run->other_codes + (size_t)n * words);
        nearest = equal > most ? n : nearest;
        most = MAX(most, equal);
    }
    return &run->others->descriptors[nearest];
}

static void choose_start(const attack *run, const uint32_t *code, float start[SIZE])
{
    if (run->method == BTP_RECOVER_SIGNS_FIRST) {
        btp_solve_signs(run->hash, code, start);
        return;
    }
    const btp_descriptor *near = run->other_codes ? nearest_other(run, code) : NULL;
    for (int i = 0; i < SIZE; i++)
        start[i] = near ? (float)near->value[i] : (float)g_rand_double_range(run->chance, -1, 1);
}

static void descend(const attack *run, const float *winners, batch *x)
{
    normalise(x);
    for (int step = 0; step < STEPS; step++) {
        float done = (float)step / (STEPS - 1);
        float stride = FIRST_STRIDE * powf(LAST_STRIDE / FIRST_STRIDE, done);
        batch slope;

        gradient(run->hash, winners, x,
                 FIRST_SHARPNESS * powf(LAST_SHARPNESS / FIRST_SHARPNESS, done), &slope);
        if (run->method == BTP_RECOVER_INFORMED)
            slope = along_covariance(run->others, &slope);
        normalise(&slope);
        for (int i = 0; i < SIZE; i++)
            EACH_LANE x->value[i][lane] += stride * slope.value[i][lane];
        normalise(x);
    }
}

/* Keeps a result where its code agrees with the stolen one better than any before it. */
static void attempt(const attack *run, const uint32_t *codes, int count, int *agreement,
                    btp_descriptor *found)
{
    const btp_rank_hash *hash = run->hash;
    size_t words = btp_rank_code_words(hash);
    g_autofree float *winners = g_new0(float, (size_t)hash->shape.m *BTP_LANES);
    g_autofree uint32_t *own_codes = g_new(uint32_t, words * BTP_LANES);
    btp_descriptor results[BTP_LANES];
    batch x = {{{0}}};
    float value[SIZE];

    for (int lane = 0; lane < count; lane++) {
        const uint32_t *code = codes + (size_t)lane * words;

        choose_start(run, code, value);
        for (int i = 0; i < SIZE; i++)
            x.value[i][lane] = value[i];
        for (int symbol = 0; symbol < hash->shape.m; symbol++)
            winners[symbol * BTP_LANES + lane] = (float)btp_rank_symbol(hash, code, symbol);
    }
    descend(run, winners, &x);
    for (int lane = 0; lane < count; lane++) {
        for (int i = 0; i < SIZE; i++)
            value[i] = x.value[i][lane];
        results[lane] = btp_descriptor_from(value);
    }
    btp_rank_hash_descriptors(hash, results, count, own_codes);
    for (size_t lane = 0; lane < (size_t)count; lane++) {
        int equal = btp_rank_agreement(hash, codes + lane * words, own_codes + lane * words);
        if (equal >= agreement[lane]) {
            agreement[lane] = equal;
            found[lane] = results[lane];
        }
    }
}

void btp_recover(const btp_rank_hash *hash, const btp_background *others,
                 btp_recovery_method method, const uint32_t *codes, int count,
                 btp_descriptor *found)
{
    size_t words = btp_rank_code_words(hash);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autofree uint32_t *other_codes = NULL;
    /* At order 1 there is a single optimum, and only a random start can differ next time. */
    int attempts = method == BTP_RECOVER_DESCENT && hash->shape.p > 1 ? RANDOM_STARTS : 1;

    if (method == BTP_RECOVER_INFORMED) {
        other_codes = g_new(uint32_t, (size_t)others->count * words);
        btp_rank_hash_descriptors(hash, others->descriptors, others->count, other_codes);
    }
    for (int first = 0; first < count; first += BTP_LANES) {
        int agreement[BTP_LANES] = {0};

        for (int i = 0; i < attempts; i++)
            attempt(&(attack){hash, method, others, other_codes, chance},
                    codes + (size_t)first * words, MIN(BTP_LANES, count - first), agreement,
                    found + first);
    }
}
