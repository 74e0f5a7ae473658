/* Real-valued features of a set of palms: one row a sample, in the set's order. */
#pragma once

#include "eval/dataset.h"

typedef struct {
    const btp_dataset *set;
    int width;
    float values[];
} btp_palm_table;

/* All zero. The set must outlive it. */
btp_palm_table *btp_palm_table_new(const btp_dataset *set, int width);

static inline float *btp_palm_row(const btp_palm_table *table, int sample)
{
    return (float *)table->values + (ptrdiff_t)sample * table->width;
}

/*
 * Shifts and scales each column to mean 0 and spread 1 over the rows of `basis` that are `chosen`
 * (NULL for all).
 */
btp_palm_table *btp_palm_standardised(const btp_palm_table *table, const btp_palm_table *basis,
                                      const bool *chosen);

/* Each row less the mean row of its palm. */
btp_palm_table *btp_palm_residuals(const btp_palm_table *table);

/*
 * `test` on the leading axes of `train`: those of most variance (PCA), and those that best part
 * its palms (LDA). Their width is at most one less than the number of training palms.
 */
int btp_palm_subspace_width(const btp_palm_table *train);
bool btp_palm_subspaces(const btp_palm_table *train, const btp_palm_table *test,
                        btp_palm_table **pca, btp_palm_table **lda, GError **error);
