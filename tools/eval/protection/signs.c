/* Elimination over GF(2), then a walk among information sets to get past the failed checks. */
#include "eval/protection/signs.h"

#include <math.h>
#include <stdbool.h>

#include "base/vector.h"
#include "eval/rank_code.h"

enum {
    SIZE = BTP_DESCRIPTOR_SIZE,
    SIGN_WORDS = SIZE / 64,
    MAX_STEPS = 10000,
};

/* A set bit is a negative value. */
typedef struct {
    uint64_t word[SIGN_WORDS];
} sign_set;

typedef struct {
    const btp_rank_hash *hash;
    const uint32_t *code;
    /* Row i is a set of signs, and the checks that it fails. The rows span all sets. */
    sign_set signs[SIZE];
    uint64_t *checks;
    int check_words;
    float wins[SIZE];
    sign_set best;
    double best_fit;
} search;

static bool has(const uint64_t *words, int bit)
{
    return words[bit / 64] >> (bit % 64) & 1;
}

static void toggle(uint64_t *words, int bit)
{
    words[bit / 64] ^= UINT64_C(1) << (bit % 64);
}

static inline int weight(const uint64_t *words, int count)
{
    int bits = 0;
    for (int i = 0; i < count; i++)
        bits += __builtin_popcountll(words[i]);
    return bits;
}

static uint64_t *checks_of(const search *state, int row)
{
    return state->checks + (ptrdiff_t)row * state->check_words;
}

static sign_set combined(sign_set a, sign_set b)
{
    for (int i = 0; i < SIGN_WORDS; i++)
        a.word[i] ^= b.word[i];
    return a;
}

/*
 * "All positive" passes every check, so candidates are judged by their likelihood, which counts the
 * losers too: any positive product might have won, the more so if its factors often do.
 */
static void consider(search *state, sign_set signs)
{
    btp_rank_shape shape = state->hash->shape;
    const uint16_t *pick = state->hash->picks;
    double fit = 0;

    for (int symbol = 0; symbol < shape.m; symbol++) {
        int winner = btp_rank_symbol(state->hash, state->code, symbol);
        float all = 0, positives = 0;
        bool positive_won = false;

        for (int place = 0; place < shape.k; place++) {
            bool positive = true;
            float odds = 1;

            for (int factor = 0; factor < shape.p; factor++, pick++) {
                positive ^= has(signs.word, *pick);
                odds *= state->wins[*pick] + 1;
            }
            all += odds;
            positives += positive ? odds : 0;
            positive_won |= positive && place == winner;
        }
        /* An impossible symbol costs much, but one wrong sign must not sink the rest. */
        fit -= logf(positive_won ? positives : positives == 0 ? all : 4 * all);
    }
    if (fit > state->best_fit) {
        state->best_fit = fit;
        state->best = signs;
    }
}

/* Makes `chosen` the only row that fails one of its checks. False when it fails none. */
BTP_VECTORISED static bool pivot(search *state, int chosen, int start)
{
    const uint64_t *source = checks_of(state, chosen);
    int check = start;

    if (weight(source, state->check_words) == 0)
        return false;
    while (!has(source, check))
        check = (check + 1) % state->hash->shape.m;
    for (int row = 0; row < SIZE; row++) {
        uint64_t *checks = checks_of(state, row);
        if (row == chosen || !has(checks, check))
            continue;
        for (int word = 0; word < state->check_words; word++)
            checks[word] ^= source[word];
        state->signs[row] = combined(state->signs[row], state->signs[chosen]);
    }
    return true;
}

/* The true signs are about half negative and fail few checks. Each pivot shows new such rows. */
BTP_VECTORISED static void walk(search *state, GRand *chance)
{
    btp_rank_shape shape = state->hash->shape;
    int fewest = (int)ldexp(1.5 * shape.m, -shape.k);

    for (int step = 0; fewest > 0 && step < MAX_STEPS; step++) {
        pivot(state, g_rand_int_range(chance, 0, SIZE), g_rand_int_range(chance, 0, shape.m));
        for (int row = 0; row < SIZE; row++) {
            int failed = weight(checks_of(state, row), state->check_words);
            if (failed <= fewest && weight(state->signs[row].word, SIGN_WORDS) >= SIZE * 3 / 8) {
                consider(state, state->signs[row]);
                fewest = failed - 1;
            }
        }
    }
}

void btp_solve_signs(const btp_rank_hash *hash, const uint32_t *code, float values[SIZE])
{
    btp_rank_shape shape = hash->shape;
    int check_words = (shape.m + 63) / 64;
    g_autofree uint64_t *checks = g_new0(uint64_t, (size_t)(SIZE * check_words));
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    search state = {.hash = hash,
                    .code = code,
                    .checks = checks,
                    .check_words = check_words,
                    .best_fit = -INFINITY};

    for (int symbol = 0; symbol < shape.m; symbol++) {
        int winner = (symbol * shape.k + btp_rank_symbol(hash, code, symbol)) * shape.p;
        for (int factor = 0; factor < shape.p; factor++) {
            toggle(checks_of(&state, hash->picks[winner + factor]), symbol);
            state.wins[hash->picks[winner + factor]]++;
        }
    }
    for (int row = 0; row < SIZE; row++)
        toggle(state.signs[row].word, row);
    consider(&state, state.best);

    /* A row that is left failing no check solves the system. */
    for (int row = 0; row < SIZE; row++)
        if (!pivot(&state, row, 0))
            consider(&state, combined(state.best, state.signs[row]));
    /* With fewer factors, descent mends a wrong sign by itself. */
    if (shape.p > 2)
        walk(&state, chance);
    for (int i = 0; i < SIZE; i++)
        values[i] = (has(state.best.word, i) ? -1.0F : 1.0F) * sqrtf(state.wins[i]);
}
