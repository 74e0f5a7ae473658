/* Line charts and histograms as SVG. Axes fit the data, and any text is safe to pass. */
#pragma once

#include "eval/stats/scores.h"

typedef struct btp_plot btp_plot;

typedef struct {
    const char *label;
    bool log;
} btp_axis;

btp_plot *btp_plot_new(const char *title, btp_axis x, btp_axis y);
void btp_plot_free(btp_plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_plot, btp_plot_free)

/* Leaves out points that are not finite. Zero lies on the edge of a logarithmic axis. */
void btp_plot_line(btp_plot *plot, const char *name, const double *x, const double *y, int count);
/* FRR against FAR, both in percent. */
void btp_plot_det(btp_plot *plot, const char *name, const btp_scores *scores);
/* The percentage of `values` (doubles) in each bin. Values that are not finite fall in none. */
void btp_plot_histogram(btp_plot *plot, const char *name, const GArray *values, double bin_width);
/* A dashed upright line, such as a threshold. */
void btp_plot_mark(btp_plot *plot, const char *name, double x);

char *btp_plot_svg(const btp_plot *plot);
bool btp_plot_save(const btp_plot *plot, const char *path, GError **error);
