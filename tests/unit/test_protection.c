/* The measuring instruments themselves: an attack that cannot succeed would prove nothing. */
#include <math.h>

#include "eval/protection/link.h"
#include "eval/stats/linkability.h"
#include "protect/rank_template.h"

enum {
    SIZE = BTP_DESCRIPTOR_SIZE,
    COUNT = 5
};

static GArray *random_descriptors(guint32 seed, int count)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    GArray *descriptors = g_array_new(false, false, sizeof(btp_descriptor));

    for (int n = 0; n < count; n++) {
        float value[SIZE] = {0};
        for (int i = 0; i < 4 * SIZE; i++)
            value[i / 4] += (float)g_rand_double_range(chance, -1, 1);
        btp_descriptor descriptor = btp_descriptor_from(value);
        g_array_append_val(descriptors, descriptor);
    }
    return descriptors;
}

/* The worst of a few, when the attacker takes the seed to be that of `believed_round`. */
static float recovered_cosine(btp_rank_shape shape, btp_recovery_method method, int believed_round)
{
    g_autoptr(GArray) secrets = random_descriptors(1, COUNT);
    g_autoptr(GArray) strangers = random_descriptors(2, 300);
    g_autofree btp_background *others = btp_background_new(strangers);
    g_autoptr(btp_rank_hash) hash = btp_rank_hash_new(shape, btp_test_seed_for(0, 0).bytes);
    g_autoptr(btp_rank_hash) believed =
        btp_rank_hash_new(shape, btp_test_seed_for(believed_round, 0).bytes);
    g_autofree uint32_t *codes = g_new(uint32_t, COUNT * btp_rank_code_words(hash));
    const btp_descriptor *secret = &g_array_index(secrets, btp_descriptor, 0);
    btp_descriptor found[COUNT];
    float worst = 1;

    btp_rank_hash_descriptors(hash, secret, COUNT, codes);
    btp_recover(believed, others, method, codes, COUNT, found);
    for (int i = 0; i < COUNT; i++)
        worst = fminf(worst, fabsf(btp_descriptor_cosine(&found[i], &secret[i])));
    return worst;
}

static void test_descent_needs_the_seed(void)
{
    for (btp_recovery_method method = 0; method < BTP_RECOVER_METHODS; method++) {
        g_assert_cmpfloat(recovered_cosine((btp_rank_shape){SIZE, 256, 4, 2}, method, 0), >, 0.8);
        g_assert_cmpfloat(recovered_cosine((btp_rank_shape){SIZE, 256, 4, 2}, method, 1), <, 0.2);
    }
}

/* At k = 16 every parity check holds; at k = 4 one in sixteen fails. */
static void test_signs_break_order_three(void)
{
    for (int k = 4; k <= 16; k *= 4) {
        btp_rank_shape shape = {SIZE, 256, k, 3};
        g_assert_cmpfloat(recovered_cosine(shape, BTP_RECOVER_SIGNS_FIRST, 0), >, 0.8);
    }
}

static double linkability_of(double mated_low, double mated_high)
{
    g_autoptr(btp_scores) scores = btp_scores_new();

    for (int i = 0; i < 1000; i++) {
        btp_scores_add(scores, false, i);
        btp_scores_add(scores, true, mated_low + (mated_high - mated_low) * i / 1000);
    }
    g_assert_cmpfloat(btp_linkability_by_chance(scores), <, 0.05);
    return btp_linkability(scores);
}

static void test_linkability_known_answers(void)
{
    g_assert_cmpfloat_with_epsilon(linkability_of(0, 1000), 0, 1e-9);
    g_assert_cmpfloat_with_epsilon(linkability_of(2000, 3000), 1, 1e-9);
    g_assert_cmpfloat_with_epsilon(linkability_of(-3000, -2000), 1, 1e-9);
    g_assert_cmpfloat_with_epsilon(linkability_of(500, 1500), 0.5, 0.03);
    /* A likelihood ratio of 2 wherever there are mated scores: 2 * 2 / (1 + 2) - 1. */
    g_assert_cmpfloat_with_epsilon(linkability_of(500, 1000), 1.0 / 3, 0.03);
}

/* Patches of skin of random sizes, on a square that starts at `corner` of the grid. */
static btp_exposed *made_up(guint32 finger, int corner, int seed_round)
{
    g_autoptr(GArray) skins = random_descriptors(finger, 12);
    const btp_descriptor *skin = &g_array_index(skins, btp_descriptor, 0);
    g_autofree btp_mosaic *mosaic = g_new0(btp_mosaic, 1);

    mosaic->model = btp_model_current();
    for (int row = 0; row < 24; row++)
        for (int column = 0; column < 24; column++) {
            btp_cell *cell = &mosaic->cells[mosaic->count++];
            double nearest = INFINITY;

            cell->row = (uint8_t)(corner + row);
            cell->column = (uint8_t)(corner + column);
            for (guint i = 0; i < skins->len; i++) {
                double distance = hypot(row - abs(skin[i].value[0] * 7) % 24,
                                        column - abs(skin[i].value[1] * 7) % 24);
                cell->mean = distance < nearest ? skin[i] : cell->mean;
                nearest = fmin(nearest, distance);
            }
        }
    return btp_expose(BTP_SCHEME_RANK, btp_test_seed_for(seed_round, 0), mosaic);
}

static void test_linking_attackers(void)
{
    g_autoptr(btp_exposed) first = made_up(1, 5, 0);
    g_autoptr(btp_exposed) same_seed = made_up(1, 30, 0);
    g_autoptr(btp_exposed) mate = made_up(1, 30, 1);
    g_autoptr(btp_exposed) stranger = made_up(2, 5, 2);

    g_assert_cmpfloat(btp_link_codes(first, same_seed), >, 0.99);
    g_assert_cmpfloat(btp_link_codes(first, mate), <, 0.6);
    g_assert_cmpfloat(btp_link_records(first->template, same_seed->template), >,
                      btp_link_records(first->template, mate->template));

    g_autofree btp_link_map *pattern = btp_link_pattern(first);
    g_autofree btp_link_map *mate_pattern = btp_link_pattern(mate);
    g_autofree btp_link_map *stranger_pattern = btp_link_pattern(stranger);
    g_assert_cmpfloat(btp_link_overlay(pattern, mate_pattern), >, 0.8);
    g_assert_cmpfloat(btp_link_overlay(pattern, stranger_pattern), <, 0.5);

    g_autofree btp_link_map *outline = btp_link_outline(first);
    g_autofree btp_link_map *same_outline = btp_link_outline(mate);
    g_assert_cmpfloat_with_epsilon(btp_link_overlay(outline, same_outline), 1, 1e-3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/recover/descent-needs-the-seed", test_descent_needs_the_seed);
    g_test_add_func("/recover/signs-break-order-three", test_signs_break_order_three);
    g_test_add_func("/link/d-sys-known-answers", test_linkability_known_answers);
    g_test_add_func("/link/attackers", test_linking_attackers);
    return g_test_run();
}
