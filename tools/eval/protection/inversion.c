/* Irreversibility, for an attacker who holds the seed. */
#include <math.h>
#include <string.h>

#include "eval/parallel.h"
#include "eval/protection/study.h"
#include "protect/rank_template.h"

enum {
    DESCRIPTORS = 32,
    VICTIMS = 16
};

static const btp_rank_shape shapes[] = {
    {BTP_DESCRIPTOR_SIZE, 512, 2, 1},   {BTP_DESCRIPTOR_SIZE, 512, 2, 2},
    {BTP_DESCRIPTOR_SIZE, 256, 4, 1},   {BTP_DESCRIPTOR_SIZE, 256, 4, 2},
    {BTP_DESCRIPTOR_SIZE, 256, 4, 3},   {BTP_DESCRIPTOR_SIZE, 128, 16, 2},
    {BTP_DESCRIPTOR_SIZE, 256, 16, 2},  {BTP_DESCRIPTOR_SIZE, 256, 16, 3},
    {BTP_DESCRIPTOR_SIZE, 600, 128, 2},
};

typedef struct {
    const btp_background *background;
    const btp_descriptor *secrets;
    int count;
    double medians[G_N_ELEMENTS(shapes)][BTP_RECOVER_METHODS];
} shape_trials;

static void add_cosine(GArray *cosines, const btp_descriptor *a, const btp_descriptor *b)
{
    double cosine = fabsf(btp_descriptor_cosine(a, b));
    g_array_append_val(cosines, cosine);
}

static void try_shape(int index, void *data)
{
    shape_trials *run = data;
    btp_recovery_method method = (btp_recovery_method)(index % BTP_RECOVER_METHODS);
    g_autoptr(btp_rank_hash) hash =
        btp_rank_hash_new(shapes[index / BTP_RECOVER_METHODS], btp_test_seed_for(0, 0).bytes);
    g_autofree uint32_t *codes = g_new(uint32_t, DESCRIPTORS * btp_rank_code_words(hash));
    g_autoptr(GArray) cosines = g_array_new(false, false, sizeof(double));
    btp_descriptor found[DESCRIPTORS];

    btp_rank_hash_descriptors(hash, run->secrets, run->count, codes);
    btp_recover(hash, run->background, method, codes, run->count, found);
    for (int i = 0; i < run->count; i++)
        add_cosine(cosines, &found[i], &run->secrets[i]);
    run->medians[index / BTP_RECOVER_METHODS][method] = btp_quantile(cosines, 0.5);
}

void btp_study_hash_shapes(const btp_study *study)
{
    int count = MIN(DESCRIPTORS, (int)study->owners->whole->len);
    g_autoptr(GArray) secrets = btp_cohort_descriptors(study->owners, count);
    shape_trials run = {.background = study->background,
                        .count = count,
                        .secrets = &g_array_index(secrets, btp_descriptor, 0)};

    btp_parallel_for("Inverting codes", G_N_ELEMENTS(shapes) * BTP_RECOVER_METHODS, try_shape,
                     &run);
    btp_report_table(
        study->report, "A descriptor recovered from its code and seed: median cosine",
        "m, k, p\tBrute force, by the paper's formula\tDescent\tSigns first\tInformed");
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        btp_rank_shape shape = shapes[i];
        bool shipped = memcmp(&shape, &BTP_RANK_SHAPE, sizeof shape) == 0;

        btp_report_row(study->report, "%d, %d, %d%s\t2^%.0f\t%.2f\t%.2f\t%.2f", shape.m, shape.k,
                       shape.p, shipped ? " (shipped)" : "", shape.m * log2(shape.k),
                       run.medians[i][BTP_RECOVER_DESCENT], run.medians[i][BTP_RECOVER_SIGNS_FIRST],
                       run.medians[i][BTP_RECOVER_INFORMED]);
    }
}

typedef struct {
    const btp_study *study;
    btp_scheme scheme;
    btp_recovery_method method;
    int victims;
    GMutex lock;
    GArray *cosines;
    int stolen;
    int opens_own;
    int opens_reissued;
} theft;

static void note_cosines(GArray *cosines, const btp_probe *probe, const btp_mosaic *mosaic)
{
    for (const btp_cell *cell = mosaic->cells; cell < mosaic->cells + mosaic->count; cell++) {
        btp_point centre = btp_grid_centre(cell->row * BTP_GRID_SIDE + cell->column);

        for (int i = 0; i < probe->count; i++)
            if (probe->anchors[i].x == centre.x && probe->anchors[i].y == centre.y)
                add_cosine(cosines, &probe->descriptors[i], &cell->mean);
    }
}

static void steal(int index, void *data)
{
    theft *run = data;
    const btp_subject *victim = btp_cohort_pick(run->study->owners, index, run->victims);
    g_autoptr(btp_exposed) old =
        btp_expose(run->scheme, btp_test_seed_for(0, index), victim->mosaics[0]);
    g_autoptr(btp_exposed) reissued =
        btp_expose(run->scheme, btp_test_seed_for(1, index), victim->mosaics[1]);
    if (!old || !reissued)
        return;

    g_autoptr(btp_probe) probe = btp_exposed_recover(old, run->study->background, run->method);
    bool opens_own = btp_exposed_compare(old, probe).accepted;
    bool opens_reissued = btp_exposed_compare(reissued, probe).accepted;

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&run->lock);
    note_cosines(run->cosines, probe, victim->mosaics[0]);
    run->stolen++;
    run->opens_own += opens_own;
    run->opens_reissued += opens_reissued;
}

static void report_theft(const btp_study *study, btp_plot *plot, btp_scheme scheme,
                         btp_recovery_method method)
{
    g_autoptr(GArray) cosines = g_array_new(false, false, sizeof(double));
    theft run = {.study = study,
                 .scheme = scheme,
                 .method = method,
                 .cosines = cosines,
                 .victims = MIN(VICTIMS, (int)study->owners->whole->len)};
    g_autofree char *name = g_strdup_printf("%s, %s", btp_scheme_name(scheme),
                                            scheme == BTP_SCHEME_KEY ? "from the allocation"
                                                                     : btp_recovery_name(method));

    g_mutex_init(&run.lock);
    btp_parallel_for("Inverting templates", run.victims, steal, &run);
    g_mutex_clear(&run.lock);
    btp_report_row(study->report, "%s\t%.2f\t%d of %d\t%d of %d", name,
                   cosines->len > 0 ? btp_quantile(cosines, 0.5) : NAN, run.opens_own, run.stolen,
                   run.opens_reissued, run.stolen);
    btp_plot_histogram(plot, name, cosines, 0.01);
}

void btp_study_inversion(const btp_study *study)
{
    g_autoptr(btp_plot) plot = btp_plot_new(
        "Descriptors recovered with the seed",
        (btp_axis){"cosine with the enrolled descriptor", false}, (btp_axis){"% of cells", false});

    btp_report_table(study->report, "Whole templates recovered with the seed",
                     "Scheme and attack\tMedian cosine\tAccepted by the stolen template\t"
                     "Accepted by a reissued one");
    for (btp_recovery_method method = 0; method < BTP_RECOVER_METHODS; method++)
        report_theft(study, plot, BTP_SCHEME_RANK, method);
    report_theft(study, plot, BTP_SCHEME_KEY, BTP_RECOVER_INFORMED);
    btp_report_plot(study->report, "recovery", plot);
}
