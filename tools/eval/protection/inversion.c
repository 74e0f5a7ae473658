/* Irreversibility, for an attacker who holds the seed. */
#include <math.h>

#include "eval/parallel.h"
#include "eval/protection/study.h"

enum {
    VICTIMS = 16
};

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
            if (probe->anchors[i].x == centre.x && probe->anchors[i].y == centre.y) {
                double cosine = btp_descriptor_cosine(&probe->descriptors[i], &cell->mean);
                g_array_append_val(cosines, cosine);
            }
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
    btp_plot_histogram(plot, name, cosines, 0.005);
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
