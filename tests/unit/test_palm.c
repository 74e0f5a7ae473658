#include <glib/gstdio.h>
#include <math.h>

#include "eval/palm/loggm.h"
#include "eval/palm/study.h"

#define SIDE BTP_PALM_SIDE

/* A palm is a sum of waves; each sample of it has its own noise, and may be shifted. */
static btp_picture *made_up_palm(guint32 palm, guint32 sample, int shift)
{
    g_autoptr(GRand) shape = g_rand_new_with_seed(palm);
    g_autoptr(GRand) noise = g_rand_new_with_seed(1000 * palm + sample);
    g_autofree float *sums = g_new0(float, SIDE *SIDE);
    btp_picture *picture = btp_picture_new(SIDE, SIDE);

    for (int wave = 0; wave < 12; wave++) {
        const float u = (float)g_rand_double_range(shape, -0.6, 0.6);
        const float v = (float)g_rand_double_range(shape, -0.6, 0.6);
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                sums[y * SIDE + x] += 8 * sinf(u * (float)(x + shift) + v * (float)y + (float)wave);
    }
    for (int i = 0; i < SIDE * SIDE; i++)
        picture->pixels[i] = (uint8_t)(sums[i] + (float)g_rand_int_range(noise, 120, 136));
    return picture;
}

/* The paper's equation, summed in two dimensions, with its mean taken out under the envelope. */
static void direct_gabor(const btp_image *image, double frequency, double sigma, double angle,
                         double response[2])
{
    const int radius = (int)ceil(3 * sigma);
    double flat = 0, weights = 0, blurred = 0;

    response[0] = response[1] = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++) {
            const double envelope =
                exp(-(x * x + y * y) / (2 * sigma * sigma)) / (2 * G_PI * sigma * sigma);
            const double phase = 2 * G_PI * frequency * (x * cos(angle) + y * sin(angle));
            const double pixel = image->pixels[(60 - y) * SIDE + 70 - x];
            response[0] += envelope * cos(phase) * pixel;
            response[1] += envelope * sin(phase) * pixel;
            flat += envelope * cos(phase);
            weights += envelope;
            blurred += envelope * pixel;
        }
    response[0] -= flat * blurred / weights;
}

static void test_gabor_is_the_equation(void)
{
    g_autoptr(btp_picture) palm = made_up_palm(1, 1, 0);
    g_autofree btp_gabor_response *responses = g_new(btp_gabor_response, 8);

    btp_gabor_filter(&palm->image, 0.08, 4, 8, responses);
    for (int i = 0; i < 8; i++) {
        double expected[2];
        direct_gabor(&palm->image, 0.08, 4, G_PI * i / 8, expected);
        g_assert_cmpfloat_with_epsilon(responses[i].real[35][30], expected[0], 1e-3);
        g_assert_cmpfloat_with_epsilon(responses[i].imaginary[35][30], expected[1], 1e-3);
    }
}

/* A wave of amplitude 100 at a filter's own frequency has a steady magnitude of 50. */
static void test_loggm_of_a_wave(void)
{
    g_autoptr(btp_picture) picture = btp_picture_new(SIDE, SIDE);
    float values[BTP_LOGGM_SIZE];
    const int per_filter = 2 * BTP_LOGGM_BLOCKS;

    g_assert_cmpint(BTP_LOGGM_SIZE, ==, 1680);
    for (int i = 0; i < SIDE * SIDE; i++)
        picture->pixels[i] = (uint8_t)lround(128 + 100 * cos(2 * G_PI * (i % SIDE + 0.5) / 8));
    btp_loggm(&picture->image, values);
    for (int i = 0; i < per_filter; i += 2) {
        g_assert_cmpfloat_with_epsilon(values[i], log(50), 0.02);
        g_assert_cmpfloat(values[i + 1], <, 0.02);
        g_assert_cmpfloat(values[4 * per_filter + i], <, 0);
    }
}

static void test_compcode_follows_a_shift(void)
{
    g_autoptr(btp_picture) palm = made_up_palm(1, 1, 0);
    g_autoptr(btp_picture) moved = made_up_palm(1, 2, 8);
    g_autoptr(btp_picture) other = made_up_palm(2, 1, 0);
    const btp_compcode codes[] = {btp_compcode_of(&palm->image), btp_compcode_of(&moved->image),
                                  btp_compcode_of(&other->image)};
    float distances[3];

    btp_compcode_distances(codes, codes, 3, distances);
    g_assert_cmpfloat(distances[0], ==, 0);
    g_assert_cmpfloat(distances[1], <, 0.1);
    g_assert_cmpfloat(distances[2], >, 0.35);
}

static double column_energy(const btp_palm_table *table, int column)
{
    double sum = 0;

    for (int row = 0; row < table->set->sample_count; row++)
        sum += pow(btp_palm_row(table, row)[column], 2);
    return sum;
}

/* Noise common to all columns has the most variance, and only their difference tells palms apart.
 */
static void test_pca_follows_variance_and_lda_palms(void)
{
    enum {
        PALMS = 4,
        EACH = 25
    };
    btp_sample samples[PALMS * EACH];
    btp_sample_finger palms[PALMS];
    const btp_dataset set = {PALMS, palms, PALMS * EACH, samples, NULL};
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autofree btp_palm_table *table = btp_palm_table_new(&set, 3), *pca = NULL, *lda = NULL;

    for (int row = 0; row < set.sample_count; row++) {
        const double common = g_rand_double_range(rand, -50, 50);
        const int palm = samples[row].finger = row / EACH;
        palms[palm] = (btp_sample_finger){NULL, EACH, &samples[row - row % EACH]};
        for (int i = 0; i < 3; i++)
            btp_palm_row(table, row)[i] = (float)(common + i * palm + g_rand_double(rand) / 10);
    }
    g_assert_true(btp_palm_subspaces(table, table, &pca, &lda, NULL));
    g_autofree btp_palm_table *pca_noise = btp_palm_residuals(pca);
    g_autofree btp_palm_table *lda_noise = btp_palm_residuals(lda);
    g_assert_cmpfloat(column_energy(pca, 0), >, 100 * column_energy(pca, 1));
    g_assert_cmpfloat(column_energy(pca_noise, 0), >, 0.8 * column_energy(pca, 0));
    g_assert_cmpfloat(column_energy(lda_noise, 0), <, 0.01 * column_energy(lda, 0));
}

static void remove_path(void *path)
{
    g_remove(path);
    g_free(path);
}

static void save(const btp_picture *picture, const char *folder, guint32 palm, guint32 sample)
{
    char *path = g_strdup_printf("%s/%u_%u.pgm", folder, palm, sample);

    g_test_queue_destroy(remove_path, path);
    g_assert_true(btp_picture_save(&picture->image, path, NULL));
}

static void assert_refused(const char *folder, const char *cause)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(btp_palm_study(folder, folder, 255, &error));
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_study(void)
{
    char *folder = g_dir_make_tmp("btp-palms-XXXXXX", NULL);

    g_test_queue_destroy(remove_path, folder);
    for (guint32 sample = 1; sample <= 6; sample++) {
        if (sample == 6)
            assert_refused(folder, "palm 1 needs at least 6 images, and has 5");
        for (guint32 palm = 1; palm <= 4; palm++) {
            g_autoptr(btp_picture) picture = made_up_palm(palm, sample, 0);
            save(picture, folder, palm, sample);
        }
    }

    g_autoptr(GArray) results = btp_palm_study(folder, folder, 255, NULL);
    g_assert_cmpuint(results->len, ==, 4);
    for (guint i = 0; i < results->len; i++) {
        const btp_palm_result *result = &g_array_index(results, btp_palm_result, i);
        g_assert_cmpuint(result->scores->genuine->len, ==, 6 * 4);
        g_assert_cmpuint(result->scores->impostor->len, ==, 6 * 4 * 3);
        g_assert_cmpfloat(result->eer, ==, 0);
    }
    const btp_palm_retrieval keys = g_array_index(results, btp_palm_result, 0).retrieval;
    g_assert_true(keys.code.k == 71 && keys.code.t == 29);
    g_assert_true(keys.owners_served == 24 && keys.strangers_served == 0 && keys.surprises == 0);

    g_autoptr(btp_picture) narrow = btp_picture_new(100, SIDE);
    save(narrow, folder, 4, 7);
    assert_refused(folder, "4_7.pgm is 100 x 128 pixels");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/palm/gabor", test_gabor_is_the_equation);
    g_test_add_func("/palm/loggm", test_loggm_of_a_wave);
    g_test_add_func("/palm/compcode", test_compcode_follows_a_shift);
    g_test_add_func("/palm/subspaces", test_pca_follows_variance_and_lda_palms);
    g_test_add_func("/palm/study", test_study);
    return g_test_run();
}
