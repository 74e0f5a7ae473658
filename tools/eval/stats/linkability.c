#include "eval/stats/linkability.h"

/* Finer bins would measure the sampling noise. */
#define BINS 10
#define DEALS 20

/* Each bin holds a like share of the mated scores, and the first starts at the highest of them. */
static int full_bins(btp_det_point point)
{
    return (int)((1 - point.frr) * BINS + 1e-9);
}

double btp_linkability(const btp_scores *scores)
{
    g_autoptr(GArray) curve = btp_scores_det(scores);
    const btp_det_point all = {.far = 1, .frr = 0};
    double total = 0;

    g_array_append_val(curve, all);

    const btp_det_point *point = &g_array_index(curve, btp_det_point, 0);
    btp_det_point from = point[0];
    for (guint i = 1; i < curve->len; i++) {
        if (point[i - 1].frr == 1 && point[i].frr < 1)
            from = point[i - 1];
        if (full_bins(point[i]) == full_bins(from))
            continue;

        double mated = from.frr - point[i].frr;
        double others = point[i].far - from.far;
        if (mated > others)
            total += mated * (mated - others) / (mated + others);
        from = point[i];
    }
    return total;
}

double btp_linkability_by_chance(const btp_scores *scores)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GArray) all = g_array_copy(scores->genuine);
    double total = 0;

    g_array_append_vals(all, scores->impostor->data, scores->impostor->len);
    for (int deal = 0; deal < DEALS; deal++) {
        g_autoptr(btp_scores) dealt = btp_scores_new();

        for (guint i = 0; i < all->len; i++) {
            guint wanted = scores->genuine->len - dealt->genuine->len;
            bool mated = g_rand_int_range(chance, 0, (int)(all->len - i)) < (int)wanted;

            btp_scores_add(dealt, mated, g_array_index(all, double, i));
        }
        total += btp_linkability(dealt);
    }
    return total / DEALS;
}
