/* Known answers for each step of the rank-hashing paper's pipeline and protocol. */
#include <math.h>

#include "eval/picture.h"
#include "eval/rank_paper/kernel_pca.h"
#include "eval/rank_paper/mcc.h"
#include "eval/rank_paper/protocol.h"

static btp_vectors *random_vectors(int fingers, int dimension, double noise)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autofree double *centre = g_new(double, (size_t)dimension);
    g_autofree double *values = g_new(double, (size_t)dimension);
    btp_vectors *vectors = btp_vectors_new(dimension);

    for (int finger = 0; finger < fingers; finger++) {
        for (int i = 0; i < dimension; i++)
            centre[i] = g_rand_double_range(chance, -0.2, 0.2);
        for (int impression = 0; impression < BTP_PAPER_TEST_IMPRESSIONS; impression++) {
            for (int i = 0; i < dimension; i++)
                values[i] = centre[i] + noise * g_rand_double_range(chance, -0.2, 0.2);
            btp_vectors_add(vectors, finger, values);
        }
    }
    return vectors;
}

static double name_pair(guint a, guint b, void *data G_GNUC_UNUSED)
{
    return 1000.0 * a + b;
}

static void test_fvc_pairing(void)
{
    g_autoptr(btp_vectors) hundred = random_vectors(100, 2, 0);
    g_autoptr(btp_scores) counted = btp_fvc_scores(hundred->fingers, name_pair, NULL);
    g_assert_cmpuint(counted->genuine->len, ==, 1000);
    g_assert_cmpuint(counted->impostor->len, ==, 4950);

    const double genuine[] = {1, 2, 1002, 3004, 5006};
    const double impostor[] = {3, 5, 3005};
    g_autoptr(GArray) fingers = g_array_new(false, false, sizeof(int));
    g_array_append_vals(fingers, ((int[]){7, 7, 7, 2, 2, 9, 9}), 7);
    g_autoptr(btp_scores) named = btp_fvc_scores(fingers, name_pair, NULL);
    g_assert_cmpuint(named->genuine->len, ==, G_N_ELEMENTS(genuine));
    for (guint i = 0; i < G_N_ELEMENTS(genuine); i++)
        g_assert_cmpfloat(g_array_index(named->genuine, double, i), ==, genuine[i]);
    g_assert_cmpuint(named->impostor->len, ==, G_N_ELEMENTS(impostor));
    for (guint i = 0; i < G_N_ELEMENTS(impostor); i++)
        g_assert_cmpfloat(g_array_index(named->impostor, double, i), ==, impostor[i]);
}

static double first_genuine_score(const double *a, const double *b, btp_rank_shape shape)
{
    g_autoptr(btp_vectors) vectors = btp_vectors_new(shape.dimension);
    btp_vectors_add(vectors, 0, a);
    btp_vectors_add(vectors, 0, b);
    g_autoptr(btp_scores) scores = btp_hashed_scores(vectors, shape, BTP_TOKEN_LOST, 0);
    return g_array_index(scores->genuine, double, 0);
}

/* The largest magnitude would make a vector and its negative agree at every order. */
static void test_signed_maximum(void)
{
    const double x[] = {0.1, -0.25, 0.2, 0.03};
    const double negated[] = {-0.1, 0.25, -0.2, -0.03};
    const double tiny[] = {1e-9, -2.5e-9, 2e-9, 3e-10};

    g_assert_cmpfloat(first_genuine_score(x, negated, (btp_rank_shape){4, 50, 4, 1}), ==, 0);
    g_assert_cmpfloat(first_genuine_score(x, negated, (btp_rank_shape){4, 50, 4, 2}), ==, 1);
    g_assert_cmpfloat(first_genuine_score(x, tiny, (btp_rank_shape){4, 50, 3, 3}), ==, 1);
}

/* With k = 2 and p = 1 the score estimates the share of concordant pairs: here five of six. */
static void test_score_is_rank_correlation(void)
{
    double score = first_genuine_score((double[]){1, 2, 3, 4}, (double[]){10, 20, 90, 30},
                                       (btp_rank_shape){4, 20000, 2, 1});
    g_assert_cmpfloat_with_epsilon(score, 5.0 / 6, 0.01);
}

static void test_tokens(void)
{
    const btp_rank_shape shape = {.dimension = 40, .m = 200, .k = 8, .p = 2};
    g_autoptr(btp_vectors) twins = btp_vectors_new(shape.dimension);
    double values[40];

    for (int i = 0; i < shape.dimension; i++)
        values[i] = sin(i * i);
    for (int i = 0; i < 20; i++)
        btp_vectors_add(twins, i / 2, values);
    /* Everyone has the same finger, so only a seed can tell them apart. */
    g_assert_cmpfloat(btp_hashed_eer(twins, shape, BTP_TOKEN_LOST, NULL), ==, 0.5);
    g_assert_cmpfloat(btp_hashed_eer(twins, shape, BTP_TOKEN_GENUINE, NULL), ==, 0);

    g_autoptr(btp_scores) renewed = btp_hashed_scores(twins, shape, BTP_TOKEN_RENEWED, 0);
    g_autoptr(GArray) pseudo = btp_pseudo_impostor_scores(twins, shape, 30);
    g_assert_cmpuint(pseudo->len, ==, 600);
    g_assert_cmpfloat_with_epsilon(btp_mean(renewed->genuine), 1.0 / shape.k, 0.03);
    g_assert_cmpfloat_with_epsilon(btp_mean(pseudo), 1.0 / shape.k, 0.03);
}

static void test_five_seeds_are_averaged(void)
{
    g_autoptr(btp_vectors) vectors = random_vectors(20, 30, 1);
    double each[BTP_PAPER_SEEDS];
    double mean = btp_hashed_eer(vectors, (btp_rank_shape){30, 20, 8, 2}, BTP_TOKEN_LOST, each);

    g_assert_cmpfloat(each[0], !=, each[1]);
    g_assert_cmpfloat_with_epsilon(5 * mean, each[0] + each[1] + each[2] + each[3] + each[4],
                                   1e-12);
}

/* Kernel PCA keeps distances in the kernel's space, where |a - b|² = 2 - 2 K(a, b). */
static void test_kernel_pca(void)
{
    const double similarities[3][3] = {{1, 0.8, 0.6}, {0.8, 1, 0.6}, {0.6, 0.6, 1}};
    g_autoptr(btp_kernel_pca) pca = btp_kernel_pca_new(&similarities[0][0], 3);
    double at[3][2];

    g_assert_cmpint(pca->dimension, ==, 2);
    for (int i = 0; i < 3; i++)
        btp_kernel_pca_project(pca, similarities[i], at[i]);
    g_assert_cmpfloat_with_epsilon(hypot(at[0][0] - at[1][0], at[0][1] - at[1][1]),
                                   sqrt(2 - 2 * exp(-0.5)), 1e-9);
    g_assert_cmpfloat_with_epsilon(hypot(at[0][0] - at[2][0], at[0][1] - at[2][1]),
                                   sqrt(2 - 2 * exp(-2)), 1e-9);
    g_assert_cmpfloat_with_epsilon(at[0][0] + at[1][0] + at[2][0], 0, 1e-9);
    g_assert_null(btp_kernel_pca_new((double[]){1, 1, 1, 1}, 2));
}

static btp_mcc *scattered(guint32 seed, int count, float turn)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    g_autoptr(GArray) minutiae = g_array_new(false, false, sizeof(btp_minutia));

    for (int i = 0; i < count; i++) {
        float x = (float)g_rand_double_range(chance, 0, 250);
        float y = (float)g_rand_double_range(chance, 0, 250);
        float angle = (float)g_rand_double_range(chance, 0, 2 * G_PI);
        btp_minutia moved = {x * cosf(turn) - y * sinf(turn) + 90 * turn,
                             x * sinf(turn) + y * cosf(turn), angle + turn};
        g_array_append_val(minutiae, moved);
    }
    return btp_mcc_new(minutiae);
}

static void test_mcc(void)
{
    g_autoptr(btp_mcc) print = scattered(1, 30, 0);
    g_autoptr(btp_mcc) moved = scattered(1, 30, 0.7F);
    g_autoptr(btp_mcc) upside_down = scattered(1, 30, 3);
    g_autoptr(btp_mcc) other = scattered(2, 30, 0);
    g_autoptr(btp_mcc) too_few = scattered(1, 2, 0);

    g_assert_cmpfloat(btp_mcc_similarity(print, moved), >, 0.99);
    g_assert_cmpfloat(btp_mcc_similarity(print, upside_down), <, 0.6);
    g_assert_cmpfloat(btp_mcc_similarity(print, other), <, 0.6);
    g_assert_cmpfloat(btp_mcc_similarity(print, other), ==, btp_mcc_similarity(other, print));
    g_assert_cmpfloat(btp_mcc_similarity(print, too_few), ==, 0);
}

/* A spiral in the phase of upright stripes adds one line, above or below the centre. */
static void test_minutia_angle(void)
{
    for (int side = -1; side <= 1; side += 2) {
        g_autoptr(btp_picture) picture = btp_picture_new(200, 200);
        for (int y = 0; y < 200; y++)
            for (int x = 0; x < 200; x++) {
                double phase = 2 * G_PI * (x - 100) / 9 + side * atan2(y - 100, x - 100);
                picture->pixels[y * 200 + x] = (uint8_t)(128 + 100 * sin(phase));
            }

        g_autoptr(GArray) minutiae = btp_minutiae_find(&picture->image);
        g_assert_cmpuint(minutiae->len, ==, 1);
        btp_minutia found = g_array_index(minutiae, btp_minutia, 0);
        g_assert_cmpfloat(hypotf(found.x - 100, found.y - 100), <, 8);
        g_assert_cmpfloat((float)-side * sinf(found.angle), >, 0.95);
    }
    g_autoptr(btp_picture) blank = btp_picture_new(100, 100);
    g_autoptr(GArray) none = btp_minutiae_find(&blank->image);
    g_assert_cmpuint(none->len, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/protocol/fvc-pairing", test_fvc_pairing);
    g_test_add_func("/protocol/signed-maximum", test_signed_maximum);
    g_test_add_func("/protocol/score-is-rank-correlation", test_score_is_rank_correlation);
    g_test_add_func("/protocol/tokens", test_tokens);
    g_test_add_func("/protocol/five-seeds", test_five_seeds_are_averaged);
    g_test_add_func("/pipeline/kernel-pca", test_kernel_pca);
    g_test_add_func("/pipeline/mcc", test_mcc);
    g_test_add_func("/pipeline/minutia-angle", test_minutia_angle);
    return g_test_run();
}
