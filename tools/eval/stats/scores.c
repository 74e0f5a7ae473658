#include "eval/stats/scores.h"

#include <math.h>

btp_scores *btp_scores_new(void)
{
    btp_scores *scores = g_new(btp_scores, 1);
    scores->genuine = g_array_new(false, false, sizeof(double));
    scores->impostor = g_array_new(false, false, sizeof(double));
    return scores;
}

void btp_scores_add(btp_scores *scores, bool genuine, double score)
{
    g_assert(!isnan(score));
    g_array_append_val(genuine ? scores->genuine : scores->impostor, score);
}

void btp_scores_merge(btp_scores *into, const btp_scores *from)
{
    g_array_append_vals(into->genuine, from->genuine->data, from->genuine->len);
    g_array_append_vals(into->impostor, from->impostor->data, from->impostor->len);
}

void btp_scores_free(btp_scores *scores)
{
    if (!scores)
        return;
    g_array_unref(scores->genuine);
    g_array_unref(scores->impostor);
    g_free(scores);
}

static int highest_first(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

/* A sorted copy that ends in a refusal, so that a walk down it needs no bounds. */
static GArray *descending(const GArray *values)
{
    const double end = -INFINITY;
    GArray *sorted = g_array_sized_new(false, false, sizeof(double), values->len + 1);
    g_array_append_vals(sorted, values->data, values->len);
    g_array_sort(sorted, highest_first);
    return g_array_append_val(sorted, end);
}

GArray *btp_scores_det(const btp_scores *scores)
{
    g_assert(scores->genuine->len > 0 && scores->impostor->len > 0);
    g_autoptr(GArray) genuine = descending(scores->genuine);
    g_autoptr(GArray) impostor = descending(scores->impostor);
    GArray *curve = g_array_new(false, false, sizeof(btp_det_point));
    guint owners = 0;
    guint strangers = 0;

    for (double threshold = INFINITY; threshold > -INFINITY;) {
        while (g_array_index(genuine, double, owners) >= threshold)
            owners++;
        while (g_array_index(impostor, double, strangers) >= threshold)
            strangers++;
        btp_det_point point = {
            .threshold = threshold,
            .far = (double)strangers / scores->impostor->len,
            .frr = (double)(scores->genuine->len - owners) / scores->genuine->len,
        };
        g_array_append_val(curve, point);
        threshold = fmax(g_array_index(genuine, double, owners),
                         g_array_index(impostor, double, strangers));
    }
    return curve;
}

double btp_scores_eer(const btp_scores *scores)
{
    g_autoptr(GArray) curve = btp_scores_det(scores);
    btp_det_point before = g_array_index(curve, btp_det_point, 0);

    for (guint i = 1; i < curve->len; i++) {
        btp_det_point after = g_array_index(curve, btp_det_point, i);
        if (after.far >= after.frr) {
            double gap = before.frr - before.far;
            return before.far + (after.far - before.far) * gap / (gap + after.far - after.frr);
        }
        before = after;
    }
    /* No threshold admits a refused probe, so the false rejects can fall no further. */
    return before.frr;
}

btp_det_point btp_scores_at_far(const btp_scores *scores, double far)
{
    g_autoptr(GArray) curve = btp_scores_det(scores);
    guint last = 0;

    while (last + 1 < curve->len && g_array_index(curve, btp_det_point, last + 1).far <= far)
        last++;
    return g_array_index(curve, btp_det_point, last);
}

double btp_mean(const GArray *values)
{
    double sum = 0;
    for (guint i = 0; i < values->len; i++)
        sum += g_array_index(values, double, i);
    return sum / values->len;
}

double btp_quantile(const GArray *values, double fraction)
{
    g_assert(values->len > 0);
    g_autoptr(GArray) sorted = descending(values);
    return g_array_index(sorted, double, lround((1 - fraction) * (values->len - 1)));
}
