#include "eval/rank_paper/experiments.h"

#include <math.h>

#include "eval/cli.h"
#include "eval/parallel.h"
#include "eval/rank_paper/beside.h"
#include "eval/rank_paper/pipeline.h"
#include "eval/stats/linkability.h"

enum {
    RENEWALS = 100,
    SWEEP_WINDOW = 250,
    FIRST_ORDER = 2,
    ORDERS = 4
};

static const double windows[] = {50, 80, 100, 128, 156, 200, 250};
static const double lengths[] = {5, 10, 50, 100, 300, 500, 800, 1000};

/* A small basis gives short vectors, and the window cannot be longer. */
static btp_rank_shape fitted(btp_rank_shape shape, const btp_vectors *vectors)
{
    shape.dimension = vectors->dimension;
    shape.k = MIN(shape.k, shape.dimension);
    return shape;
}

static double percent_eer(btp_scores *owned)
{
    g_autoptr(btp_scores) scores = owned;
    return 100 * btp_scores_eer(scores);
}

static double hashed_percent(const btp_vectors *vectors, btp_rank_shape shape, btp_token token)
{
    return 100 * btp_hashed_eer(vectors, fitted(shape, vectors), token, NULL);
}

static btp_vectors *vectors_of(const btp_pipeline *pipeline, const char *folder, bool outside,
                               GError **error)
{
    btp_vectors *vectors = btp_pipeline_vectors(pipeline, folder, outside);

    if (vectors && vectors->dimension >= 2)
        return vectors;
    btp_vectors_free(vectors);
    g_set_error(error, BTP_TOOL_ERROR, 0, "too few prints with minutiae%s%s to make a basis",
                outside ? " outside " : "", outside ? folder : "");
    return NULL;
}

static bool accuracy_row(btp_report *report, const btp_pipeline *pipeline, const char *folder,
                         btp_rank_shape shape, GError **error)
{
    g_autoptr(btp_vectors) vectors = vectors_of(pipeline, folder, false, error);
    if (!vectors)
        return false;
    g_autoptr(btp_scores) mcc = btp_pipeline_mcc_scores(pipeline, folder);
    g_autofree char *name = folder ? g_filename_display_basename(folder) : g_strdup("pooled");

    btp_report_row(report, "%s\t%u / %u\t%.2f\t%.2f\t%.2f\t%.2f", name, mcc->genuine->len,
                   mcc->impostor->len, 100 * btp_scores_eer(mcc),
                   percent_eer(btp_cosine_scores(vectors)),
                   hashed_percent(vectors, shape, BTP_TOKEN_LOST),
                   hashed_percent(vectors, shape, BTP_TOKEN_GENUINE));
    return true;
}

typedef struct {
    const btp_vectors *vectors;
    btp_rank_shape shape;
    double by_window[ORDERS][G_N_ELEMENTS(windows)];
    double by_length[G_N_ELEMENTS(lengths)];
} sweep;

static void sweep_point(int index, void *data)
{
    sweep *run = data;
    btp_rank_shape shape = run->shape;
    int order = index / (int)G_N_ELEMENTS(windows);
    int window = index % (int)G_N_ELEMENTS(windows);
    int length = index - ORDERS * (int)G_N_ELEMENTS(windows);

    if (length >= 0)
        shape = (btp_rank_shape){.m = (int)lengths[length], .k = SWEEP_WINDOW, .p = FIRST_ORDER};
    else
        shape = (btp_rank_shape){.m = shape.m, .k = (int)windows[window], .p = FIRST_ORDER + order};
    *(length >= 0 ? &run->by_length[length] : &run->by_window[order][window]) =
        hashed_percent(run->vectors, shape, BTP_TOKEN_LOST);
}

static char *cells(const char *first, const char *format, const double *values, size_t count)
{
    GString *text = g_string_new(first);

    for (size_t i = 0; i < count; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "\t%s",
                               g_ascii_formatd(number, sizeof number, format, values[i]));
    }
    return g_string_free(text, false);
}

static void report_sweeps(btp_report *report, const btp_vectors *vectors)
{
    const btp_axis eer = {"EER (%)", false};
    sweep run = {.vectors = vectors, .shape = BTP_PAPER_SHAPE};
    btp_parallel_for("Sweeping m, k and p", ORDERS * G_N_ELEMENTS(windows) + G_N_ELEMENTS(lengths),
                     sweep_point, &run);

    const char *by_k = "Lost-token EER (%) by window k, m = 600";
    g_autoptr(btp_plot) k_plot = btp_plot_new(by_k, (btp_axis){"window k", false}, eer);
    g_autofree char *k_columns = cells("k", "%g", windows, G_N_ELEMENTS(windows));
    btp_report_table(report, by_k, k_columns);
    for (int order = 0; order < ORDERS; order++) {
        g_autofree char *name = g_strdup_printf("p = %d", FIRST_ORDER + order);
        g_autofree char *row = cells(name, "%.2f", run.by_window[order], G_N_ELEMENTS(windows));
        btp_report_row(report, "%s", row);
        btp_plot_line(k_plot, name, windows, run.by_window[order], G_N_ELEMENTS(windows));
    }
    btp_report_plot(report, "rank-paper-k-p", k_plot);

    const char *by_m = "Lost-token EER (%) by code length m, k = 250";
    g_autoptr(btp_plot) m_plot = btp_plot_new(by_m, (btp_axis){"code length m", true}, eer);
    g_autofree char *m_columns = cells("m", "%g", lengths, G_N_ELEMENTS(lengths));
    g_autofree char *row = cells("p = 2", "%.2f", run.by_length, G_N_ELEMENTS(lengths));
    btp_report_table(report, by_m, m_columns);
    btp_report_row(report, "%s", row);
    btp_plot_line(m_plot, "p = 2", lengths, run.by_length, G_N_ELEMENTS(lengths));
    btp_report_plot(report, "rank-paper-m", m_plot);
    if (vectors->dimension < SWEEP_WINDOW)
        btp_report_note(report, "Longer windows were cut to the vectors' length, %d.",
                        vectors->dimension);
}

static void report_renewal(btp_report *report, const btp_vectors *vectors, btp_rank_shape shape)
{
    g_autoptr(btp_scores) lost = btp_hashed_scores(vectors, shape, BTP_TOKEN_LOST, 0);
    g_autoptr(btp_scores) linked = btp_hashed_scores(vectors, shape, BTP_TOKEN_RENEWED, 0);
    g_autoptr(GArray) pseudo = btp_pseudo_impostor_scores(vectors, shape, RENEWALS);
    double eer = btp_scores_eer(lost);
    double chance_bits = log2(shape.k);
    btp_det_point working = btp_scores_at_far(lost, eer);
    double needed = fmin(ceil(working.threshold * shape.m - 1e-9), shape.m);

    btp_report_table(report, "The paper's security analysis, on the pooled vectors",
                     "Quantity\tValue");
    btp_report_row(report, "EER, genuine against %u pseudo-impostor scores\t%.2f%%", pseudo->len,
                   100 * btp_scores_eer(&(btp_scores){lost->genuine, pseudo}));
    btp_report_row(report, "D_sys, codes under different seeds\t%.3f", btp_linkability(linked));
    btp_report_row(report, "Equal symbols needed at the EER threshold\t%.0f of %d", needed,
                   shape.m);
    btp_report_row(report, "Brute force, by the paper's formula\t2^%.0f", chance_bits * shape.m);
    btp_report_row(report, "False accept, by the paper's formula\t2^%.0f", chance_bits * needed);
    btp_report_row(report, "False accept, measured with other people's prints\t%s2^%.1f",
                   working.far > 0 ? "" : "over ",
                   -log2(fmax(working.far, 1.0 / lost->impostor->len)));

    g_autoptr(btp_plot) plot =
        btp_plot_new("The paper's codes under one seed and under new ones",
                     (btp_axis){"share of equal symbols", false}, (btp_axis){"% of trials", true});
    double bin = 6.0 / shape.m;
    btp_plot_histogram(plot, "genuine", lost->genuine, bin);
    btp_plot_histogram(plot, "impostor, same seed", lost->impostor, bin);
    btp_plot_histogram(plot, "pseudo-impostor: same vector, new seed", pseudo, bin);
    btp_plot_histogram(plot, "pseudo-genuine: same finger, new seed", linked->genuine, bin);
    btp_report_plot(report, "rank-paper-renewal", plot);
}

static bool outside_row(btp_report *report, const btp_pipeline *pipeline, const char *folder,
                        btp_rank_shape shape, GError **error)
{
    g_autoptr(btp_vectors) vectors = vectors_of(pipeline, folder, true, error);
    g_autoptr(btp_scores) login = vectors ? btp_login_matcher_scores(folder, error) : NULL;
    if (!login)
        return false;
    g_autofree char *name = g_filename_display_basename(folder);

    btp_report_row(report, "%s\t%u / %u\t%d\t%.2f\t%.2f\t%.2f\t%.2f", name, login->genuine->len,
                   login->impostor->len, vectors->dimension,
                   percent_eer(btp_pipeline_mcc_scores(pipeline, folder)),
                   percent_eer(btp_cosine_scores(vectors)),
                   hashed_percent(vectors, shape, BTP_TOKEN_LOST), 100 * btp_scores_eer(login));
    return true;
}

bool btp_rank_paper_report(btp_report *report, char *const *pooled, char *const *outside,
                           btp_rank_shape shape, GError **error)
{
    g_autoptr(btp_pipeline) pipeline = btp_pipeline_new(pooled, outside, error);
    g_autoptr(btp_vectors) vectors = pipeline ? vectors_of(pipeline, NULL, false, error) : NULL;
    if (!vectors)
        return false;

    shape = fitted(shape, vectors);
    g_autofree char *title =
        g_strdup_printf("Rank-hashing paper: EER (%%), %d dimensions, m = %d, k = %d, p = %d",
                        shape.dimension, shape.m, shape.k, shape.p);
    btp_report_table(report, title,
                     "Set\tGenuine / impostor\tMCC\tVectors\tLost token\tGenuine token");
    for (; *pooled; pooled++)
        if (!accuracy_row(report, pipeline, *pooled, shape, error))
            return false;
    if (!accuracy_row(report, pipeline, NULL, shape, error))
        return false;
    report_sweeps(report, vectors);
    report_renewal(report, vectors, shape);

    if (*outside)
        btp_report_table(report, "Fingers outside the basis: EER (%), one impression enrolled",
                         "Set\tGenuine / impostor\tDimensions\tMCC\tVectors\tLost token\t"
                         "Login matcher, rank scheme");
    for (; *outside; outside++)
        if (!outside_row(report, pipeline, *outside, shape, error))
            return false;
    return true;
}
