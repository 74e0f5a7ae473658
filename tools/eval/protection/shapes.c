/* The choice of m, k and p, judged on single descriptors. */
#include <math.h>
#include <string.h>

#include "eval/parallel.h"
#include "eval/protection/study.h"
#include "eval/rank_code.h"
#include "protect/rank_template.h"

enum {
    MAX_INVERTED = 32,
    PAIRS_A_FINGER = 64,
    STRANGERS_A_PAIR = 32,
};

static const btp_rank_shape shapes[] = {
    {BTP_DESCRIPTOR_SIZE, 512, 2, 1},   {BTP_DESCRIPTOR_SIZE, 512, 2, 2},
    {BTP_DESCRIPTOR_SIZE, 256, 4, 1},   {BTP_DESCRIPTOR_SIZE, 256, 4, 2},
    {BTP_DESCRIPTOR_SIZE, 256, 4, 3},   {BTP_DESCRIPTOR_SIZE, 128, 16, 2},
    {BTP_DESCRIPTOR_SIZE, 256, 16, 2},  {BTP_DESCRIPTOR_SIZE, 256, 16, 3},
    {BTP_DESCRIPTOR_SIZE, 600, 128, 2},
};

/* Pair i is descriptors 2i and 2i + 1: one piece of skin in two touches. */
typedef struct {
    GArray *descriptors;
    GArray *fingers; /* of guint, one to a pair */
} skin_pairs;

typedef struct {
    const btp_background *background;
    const GArray *secrets;
    skin_pairs pairs;
    double missed[G_N_ELEMENTS(shapes)];
    double medians[G_N_ELEMENTS(shapes)][BTP_RECOVER_METHODS];
} shape_trials;

static void collect_pairs(const btp_cohort *cohort, const skin_pairs *pairs)
{
    for (guint finger = 0; finger < cohort->whole->len; finger++) {
        const btp_mosaic *mosaic = ((btp_subject *)cohort->whole->pdata[finger])->mosaics[0];

        for (int i = 0; i < PAIRS_A_FINGER; i++) {
            const btp_cell *cell = &mosaic->cells[i * mosaic->count / PAIRS_A_FINGER];
            if (cell->sighting_count < 2)
                continue;
            g_array_append_vals(pairs->descriptors, cell->sightings, 2);
            g_array_append_val(pairs->fingers, finger);
        }
    }
}

/* FNMR at an FMR of 1e-3, by the codes of `hash`, or by cosines when that is NULL. */
static double pairs_missed(const skin_pairs *pairs, const btp_rank_hash *hash)
{
    const btp_descriptor *skin = &g_array_index(pairs->descriptors, btp_descriptor, 0);
    const guint *finger = &g_array_index(pairs->fingers, guint, 0);
    size_t count = pairs->fingers->len;
    size_t words = hash ? btp_rank_code_words(hash) : 0;
    g_autofree uint32_t *codes = g_new(uint32_t, 2 * count * words);
    g_autoptr(btp_scores) scores = btp_scores_new();

    if (hash)
        btp_rank_hash_descriptors(hash, skin, 2 * (int)count, codes);
    for (size_t i = 0; i < count; i++)
        for (size_t step = 0; step <= STRANGERS_A_PAIR; step++) {
            size_t other = (i + step * count / (STRANGERS_A_PAIR + 1)) % count;
            size_t a = 2 * i, b = 2 * other + 1;

            if (step == 0 || finger[other] != finger[i])
                btp_scores_add(
                    scores, step == 0,
                    hash ? (float)btp_rank_agreement(hash, codes + a * words, codes + b * words)
                         : btp_descriptor_cosine(&skin[a], &skin[b]));
        }
    return scores->impostor->len > 0 ? btp_scores_at_far(scores, 1e-3).frr : NAN;
}

static void try_shape(int index, void *data)
{
    shape_trials *run = data;
    const btp_descriptor *secrets = &g_array_index(run->secrets, btp_descriptor, 0);
    int count = (int)run->secrets->len;
    g_autoptr(btp_rank_hash) hash = btp_rank_hash_new(shapes[index], btp_test_seed_for(0, 0).bytes);
    g_autofree uint32_t *codes = g_new(uint32_t, MAX_INVERTED * btp_rank_code_words(hash));

    run->missed[index] = pairs_missed(&run->pairs, hash);
    btp_rank_hash_descriptors(hash, secrets, count, codes);
    for (btp_recovery_method method = 0; method < BTP_RECOVER_METHODS; method++) {
        g_autoptr(GArray) cosines = g_array_new(false, false, sizeof(double));
        btp_descriptor found[MAX_INVERTED];

        btp_recover(hash, run->background, method, codes, count, found);
        for (int i = 0; i < count; i++) {
            double cosine = fabsf(btp_descriptor_cosine(&found[i], &secrets[i]));
            g_array_append_val(cosines, cosine);
        }
        run->medians[index][method] = btp_quantile(cosines, 0.5);
    }
}

void btp_study_hash_shapes(const btp_study *study)
{
    g_autoptr(GArray) secrets =
        btp_cohort_descriptors(study->owners, MIN(MAX_INVERTED, (int)study->owners->whole->len));
    g_autoptr(GArray) descriptors = g_array_new(false, false, sizeof(btp_descriptor));
    g_autoptr(GArray) fingers = g_array_new(false, false, sizeof(guint));
    shape_trials run = {
        .background = study->background, .secrets = secrets, .pairs = {descriptors, fingers}};

    collect_pairs(study->owners, &run.pairs);
    btp_parallel_for("Inverting codes", G_N_ELEMENTS(shapes), try_shape, &run);
    btp_report_table(study->report, "Single descriptors: accuracy, and recovery with the seed",
                     "m, k, p\tFNMR at FMR 1e-3\tBrute force, by the paper's formula\t"
                     "Cosine: descent\tSigns first\tInformed");
    btp_report_row(study->report, "unhashed\t%.1f%%\t-\t-\t-\t-",
                   100 * pairs_missed(&run.pairs, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        btp_rank_shape shape = shapes[i];
        bool shipped = memcmp(&shape, &BTP_RANK_SHAPE, sizeof shape) == 0;

        btp_report_row(study->report, "%d, %d, %d%s\t%.1f%%\t2^%.0f\t%.2f\t%.2f\t%.2f", shape.m,
                       shape.k, shape.p, shipped ? " (shipped)" : "", 100 * run.missed[i],
                       shape.m * log2(shape.k), run.medians[i][BTP_RECOVER_DESCENT],
                       run.medians[i][BTP_RECOVER_SIGNS_FIRST],
                       run.medians[i][BTP_RECOVER_INFORMED]);
    }
    btp_report_note(
        study->report,
        "FNMR is over %u pairs of touches on one piece of skin. Cosines are the median of %u.",
        fingers->len, secrets->len);
}
