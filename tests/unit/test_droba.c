#include <math.h>
#include <string.h>

#include "protect/droba.h"

static float normal(GRand *rand)
{
    return (float)(sqrt(-2 * log(1 - g_rand_double(rand))) * cos(2 * G_PI * g_rand_double(rand)));
}

static unsigned code_of(float value, int bits)
{
    const uint8_t allocation = (uint8_t)bits;
    btp_droba_bit list[BTP_DROBA_MAX_BITS];
    uint8_t interval;
    btp_bits string;
    unsigned code = 0;

    btp_droba_quantise(&value, 1, &interval);
    btp_droba_list_bits(&allocation, 1, list);
    btp_droba_read_bits(list, bits, &interval, 1, &string);
    for (int i = 0; i < bits; i++)
        code = 2 * code + btp_bits_get(&string, i);
    return code;
}

static void test_intervals_are_equally_likely(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    const int draws = 80000;

    for (int bits = 0; bits <= BTP_DROBA_MAX_BITS; bits++) {
        int counts[1 << BTP_DROBA_MAX_BITS] = {0};
        for (int i = 0; i < draws; i++)
            counts[code_of(normal(rand), bits)]++;
        for (int code = 0; code < 1 << bits; code++)
            g_assert_cmpint(ABS(counts[code] - (draws >> bits)), <, 500);
    }
}

static void test_gray_codes(void)
{
    static const float values[] = {-9, -0.9F, -0.5F, -0.1F, 0.1F, 0.5F, 0.9F, 9};
    static const unsigned codes[] = {0, 1, 3, 2, 6, 7, 5, 4};

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        for (int bits = 0; bits <= 3; bits++)
            g_assert_cmpuint(code_of(values[i], bits), ==, codes[i] >> (3 - bits));
}

static void test_detection_rate_is_what_samples_give(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    static const btp_droba_feature features[] = {{0.9F, 0.1F}, {-0.2F, 0.5F}, {-2, 1}};
    const int draws = 40000;

    for (size_t f = 0; f < G_N_ELEMENTS(features); f++)
        for (int bits = 0; bits <= BTP_DROBA_MAX_BITS; bits++) {
            int kept = 0;
            for (int i = 0; i < draws; i++)
                kept += code_of(features[f].mean + features[f].spread * normal(rand), bits) ==
                        code_of(features[f].mean, bits);
            g_assert_cmpfloat_with_epsilon(exp(btp_droba_log_detection(features[f], bits)),
                                           (double)kept / draws, 0.01);
        }
}

static void test_shrinkage(void)
{
    const float samples[] = {1, 2, 3, 4, 5};
    const btp_droba_feature plain = btp_droba_estimate(samples, 5, (btp_droba_prior){9, 0});

    g_assert_cmpfloat(plain.mean, ==, 3);
    g_assert_cmpfloat_with_epsilon(plain.spread, sqrt(2.5), 1e-6);
    g_assert_cmpfloat_with_epsilon(btp_droba_estimate(samples, 5, (btp_droba_prior){1, 4}).spread,
                                   sqrt(1.75), 1e-6);
    g_assert_cmpfloat(btp_droba_estimate(samples, 1, (btp_droba_prior){2, 0}).spread, ==, 2);
    g_assert_cmpfloat(btp_droba_estimate((float[]){1, 1}, 2, (btp_droba_prior){0}).spread, >, 0);
}

static int best_next_feature(const btp_droba_feature *features, const uint8_t *given, int count)
{
    int best = -1;
    double best_change = -INFINITY;

    for (int i = 0; i < count; i++) {
        if (given[i] == BTP_DROBA_MAX_BITS)
            continue;
        const double change = btp_droba_log_detection(features[i], given[i] + 1) -
                              btp_droba_log_detection(features[i], given[i]);
        if (change > best_change) {
            best = i;
            best_change = change;
        }
    }
    return best;
}

static void test_allocation_is_greedy(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    enum {
        MOST = 37
    };

    for (int count = 1; count <= MOST; count += 3) {
        btp_droba_feature features[MOST];
        uint8_t expected[MOST] = {0}, allocation[MOST];

        for (int i = 0; i < count; i++)
            features[i] =
                (btp_droba_feature){normal(rand), (float)g_rand_double_range(rand, .2, 1)};
        for (int total = 1; total <= BTP_DROBA_MAX_BITS * count; total++) {
            expected[best_next_feature(features, expected, count)]++;
            g_assert_true(btp_droba_allocate(features, count, total, allocation));
            g_assert_cmpint(memcmp(allocation, expected, (size_t)count), ==, 0);
        }
        g_assert_false(btp_droba_allocate(features, count, 3 * count + 1, allocation));
    }
}

static void test_senseless_features_come_last(void)
{
    const btp_droba_feature features[] = {{NAN, NAN}, {0, 1}, {0, 1}};
    uint8_t allocation[3];

    g_assert_true(btp_droba_allocate(features, 3, 7, allocation));
    g_assert_true(allocation[0] == 1 && allocation[1] == 3 && allocation[2] == 3);
}

static void test_fixed_number_of_features(void)
{
    enum {
        COUNT = 40
    };
    g_autoptr(GRand) chance = g_rand_new_with_seed(5);
    btp_droba_feature features[COUNT];
    uint8_t allocation[COUNT];

    for (int round = 0; round < 200; round++) {
        int used = g_rand_int_range(chance, 1, COUNT + 1), bits = 0, given = 0;
        int total = g_rand_int_range(chance, used, BTP_DROBA_MAX_BITS * used + 1);

        for (int i = 0; i < COUNT; i++)
            features[i] = (btp_droba_feature){(float)g_rand_double_range(chance, -3, 3),
                                              (float)g_rand_double_range(chance, 0.02, 1)};
        g_assert_true(btp_droba_allocate_among(features, COUNT, total, used, allocation));
        for (int i = 0; i < COUNT; i++) {
            g_assert_cmpint(allocation[i], <=, BTP_DROBA_MAX_BITS);
            bits += allocation[i];
            given += allocation[i] > 0;
        }
        g_assert_cmpint(bits, ==, total);
        g_assert_cmpint(given, ==, used);
    }
    g_assert_false(btp_droba_allocate_among(features, COUNT, 7, 2, allocation));
    g_assert_false(btp_droba_allocate_among(features, COUNT, 2, 3, allocation));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/droba/equally-likely", test_intervals_are_equally_likely);
    g_test_add_func("/droba/gray-codes", test_gray_codes);
    g_test_add_func("/droba/detection-rate", test_detection_rate_is_what_samples_give);
    g_test_add_func("/droba/shrinkage", test_shrinkage);
    g_test_add_func("/droba/greedy", test_allocation_is_greedy);
    g_test_add_func("/droba/senseless", test_senseless_features_come_last);
    g_test_add_func("/droba/fixed-number-of-features", test_fixed_number_of_features);
    return g_test_run();
}
