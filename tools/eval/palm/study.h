/* The LogGM and DROBA paper's experiments, from two folders of palms to a list of figures. */
#pragma once

#include "eval/palm/trials.h"
#include "eval/stats/report.h"

/* Rates are fractions. Thresholds are on the fraction of differing bits. */
typedef struct {
    double threshold;
    int key_bits; /* of the BCH code that corrects that much; 0 where there is none */
} btp_palm_limit;

typedef struct {
    const char *method; /* "droba", "droba-shrunk", "one-bit", "pca", "lda" or "compcode" */
    int n;
    btp_scores *scores;
    double eer;
    double frr_at_far; /* at a FAR of 0.1% */
    double genuine_ber;
    btp_palm_limit at_eer;
    btp_palm_limit at_far;
    btp_palm_retrieval retrieval;
} btp_palm_result;

/*
 * An array of btp_palm_result: DROBA first, at length `n` or (for 0) at each of the paper's
 * lengths, and then the comparisons. PCA and LDA are left out with under 128 training palms.
 */
GArray *btp_palm_study(const char *train_folder, const char *test_folder, int n, GError **error);

/* The whole study, tabulated. */
bool btp_palm_report(btp_report *report, const char *train_folder, const char *test_folder,
                     GError **error);
