#include "eval/palm/study.h"

#include <math.h>

#include "eval/cli.h"
#include "eval/palm/loggm.h"
#include "eval/parallel.h"

#define LOW_FAR 0.001
#define SUBSPACE_N 127
/* Time and memory grow with the square of the count. The paper's whole set has 7,752. */
#define MAX_SAMPLES 8000

static bool is_usable(const btp_dataset *set, int min_samples, GError **error)
{
    if (set->finger_count < 2 || set->sample_count > MAX_SAMPLES) {
        g_set_error(error, BTP_TOOL_ERROR, 0, "need at least 2 palms and at most %d images",
                    MAX_SAMPLES);
        return false;
    }
    for (int i = 0; i < set->sample_count; i++) {
        const btp_sample *sample = &set->samples[i];
        const btp_sample_finger *palm = &set->fingers[sample->finger];

        if (sample->image.width != BTP_PALM_SIDE || sample->image.height != BTP_PALM_SIDE) {
            g_set_error(error, BTP_TOOL_ERROR, 0,
                        "%s is %d x %d pixels, but a palm must be %d x %d", sample->file,
                        sample->image.width, sample->image.height, BTP_PALM_SIDE, BTP_PALM_SIDE);
            return false;
        }
        if (palm->count < min_samples) {
            g_set_error(error, BTP_TOOL_ERROR, 0, "palm %s needs at least %d images, and has %d",
                        palm->name, min_samples, palm->count);
            return false;
        }
    }
    return true;
}

static btp_dataset *load_palms(const char *folder, int min_samples, GError **error)
{
    g_autoptr(btp_dataset) set = btp_dataset_load(folder, error);

    if (set && !is_usable(set, min_samples, error)) {
        g_prefix_error(error, "%s: ", folder);
        return NULL;
    }
    return g_steal_pointer(&set);
}

static void describe_sample(int sample, void *data)
{
    btp_palm_table *table = data;
    btp_loggm(&table->set->samples[sample].image, btp_palm_row(table, sample));
}

static btp_palm_table *describe(const btp_dataset *set)
{
    btp_palm_table *table = btp_palm_table_new(set, BTP_LOGGM_SIZE);
    btp_parallel_for("LogGM", set->sample_count, describe_sample, table);
    return table;
}

static btp_palm_limit limit_at(const btp_det_point *point, int n)
{
    if (isinf(point->threshold))
        return (btp_palm_limit){NAN, 0};
    return (btp_palm_limit){fabs(point->threshold),
                            btp_bch_message_bits(n, (int)lround(-point->threshold * n))};
}

static void add_result(GArray *results, btp_palm_result result)
{
    g_autoptr(GArray) curve = btp_scores_det(result.scores);
    const btp_det_point *points = &g_array_index(curve, btp_det_point, 0);
    const btp_det_point *equal = points, *strict = points;
    /* CompCode's three planes would each need a code of about this length. */
    const int code_length = MIN(result.n, 1023);

    for (const btp_det_point *point = points; point < points + curve->len; point++) {
        if (fabs(point->far - point->frr) < fabs(equal->far - equal->frr))
            equal = point;
        if (point->far <= LOW_FAR)
            strict = point;
    }
    result.eer = btp_scores_eer(result.scores);
    result.frr_at_far = strict->frr;
    result.genuine_ber = fabs(btp_mean(result.scores->genuine));
    result.at_eer = limit_at(equal, code_length);
    result.at_far = limit_at(strict, code_length);
    g_array_append_val(results, result);
}

static void add_method(GArray *results, const char *name, const btp_palm_table *features,
                       btp_palm_method method)
{
    btp_palm_result result = {.method = name, .n = method.n};

    result.scores = btp_palm_trials(features, &method, &result.retrieval);
    add_result(results, result);
}

static void add_quantisers(GArray *results, const btp_palm_table *train, const btp_palm_table *test,
                           int shortest, int longest)
{
    for (int n = shortest; n <= longest; n = 2 * n + 1)
        add_method(results, "droba", test, (btp_palm_method){n, .retrieve_keys = true});
    for (int n = shortest; n <= longest; n = 2 * n + 1)
        add_method(results, "droba-shrunk", test,
                   (btp_palm_method){n, .training = train, .retrieve_keys = true});
    for (int n = shortest; n <= longest; n = 2 * n + 1)
        add_method(results, "one-bit", test, (btp_palm_method){n, .one_bit = true});
}

static bool add_subspaces(GArray *results, const btp_palm_table *train, const btp_palm_table *test,
                          GError **error)
{
    const btp_palm_method method = {SUBSPACE_N, .one_bit = true};
    g_autofree btp_palm_table *pca = NULL, *lda = NULL;

    if (btp_palm_subspace_width(train) < SUBSPACE_N)
        return true;
    if (!btp_palm_subspaces(train, test, &pca, &lda, error))
        return false;
    add_method(results, "pca", pca, method);
    add_method(results, "lda", lda, method);
    return true;
}

static void clear_result(void *result)
{
    btp_scores_free(((btp_palm_result *)result)->scores);
}

GArray *btp_palm_study(const char *train_folder, const char *test_folder, int n, GError **error)
{
    g_autoptr(btp_dataset) train_set = load_palms(train_folder, 2, error);
    g_autoptr(btp_dataset) test_set =
        train_set ? load_palms(test_folder, BTP_PALM_ENROLLED + 1, error) : NULL;
    if (!test_set)
        return NULL;

    g_autofree btp_palm_table *train = describe(train_set), *test = describe(test_set);
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(btp_palm_result));

    g_array_set_clear_func(results, clear_result);
    add_quantisers(results, train, test, n ? n : 63, n ? n : 1023);
    if (!add_subspaces(results, train, test, error))
        return NULL;
    add_result(results, (btp_palm_result){.method = "compcode",
                                          .n = BTP_COMPCODE_BITS,
                                          .scores = btp_palm_compcode_trials(test_set)});
    return g_steal_pointer(&results);
}
