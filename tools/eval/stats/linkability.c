#include "eval/stats/linkability.h"

/* Finer bins would measure the sampling noise. */
#define BINS 10

double btp_linkability(const btp_scores *scores)
{
    g_autoptr(GArray) curve = btp_scores_det(scores);
    btp_det_point from = g_array_index(curve, btp_det_point, 0);
    const btp_det_point all = {.far = 1, .frr = 0};
    double total = 0;

    /* Each bin holds a like share of the two kinds together, whatever the scores' scale. */
    for (guint i = 1; i <= curve->len; i++) {
        btp_det_point to = i < curve->len ? g_array_index(curve, btp_det_point, i) : all;
        double mated = from.frr - to.frr;
        double others = to.far - from.far;

        if (mated + others < 2.0 / BINS - 1e-9 && i < curve->len)
            continue;
        if (mated > others)
            total += mated * (mated - others) / (mated + others);
        from = to;
    }
    return total;
}
