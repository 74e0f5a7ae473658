#include "eval/stats/linkability.h"

/* Finer bins would measure the sampling noise. */
#define BINS 10
#define DEALS 20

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
