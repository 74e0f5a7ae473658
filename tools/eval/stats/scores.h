/* Error rates from comparison scores. Higher is closer, and -INFINITY is a refusal. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Two arrays of double, in any order. The rates need at least one score in each. */
typedef struct {
    GArray *genuine;
    GArray *impostor;
} btp_scores;

/* The fractions of errors when scores at or above the threshold are accepted. */
typedef struct {
    double threshold;
    double far;
    double frr;
} btp_det_point;

btp_scores *btp_scores_new(void);
void btp_scores_add(btp_scores *scores, bool genuine, double score);
void btp_scores_merge(btp_scores *into, const btp_scores *from);
void btp_scores_free(btp_scores *scores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_scores, btp_scores_free)

/* An array of btp_det_point, from accepting nothing to accepting all but the refusals. */
GArray *btp_scores_det(const btp_scores *scores);
/* Where the curve, drawn straight from point to point, has FAR = FRR. */
double btp_scores_eer(const btp_scores *scores);
/* The loosest threshold whose FAR is at most `far`. */
btp_det_point btp_scores_at_far(const btp_scores *scores, double far);

/* Of an array of double that is not empty. `fraction` 0.5 gives the median. */
double btp_mean(const GArray *values);
double btp_quantile(const GArray *values, double fraction);
