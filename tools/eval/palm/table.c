#include "eval/palm/table.h"

#include <math.h>

#include "base/vector.h"
#include "eval/cli.h"
#include "eval/stats/eigen.h"

btp_palm_table *btp_palm_table_new(const btp_dataset *set, int width)
{
    btp_palm_table *table =
        g_malloc0(sizeof *table + sizeof(float) * (size_t)set->sample_count * (size_t)width);
    table->set = set;
    table->width = width;
    return table;
}

btp_palm_table *btp_palm_standardised(const btp_palm_table *table, const btp_palm_table *basis,
                                      const bool *chosen)
{
    btp_palm_table *result = btp_palm_table_new(table->set, table->width);
    g_autofree double *means = g_new0(double, (size_t)table->width);
    g_autofree double *scales = g_new0(double, (size_t)table->width);
    int count = 0;

    for (int row = 0; row < basis->set->sample_count; row++) {
        if (chosen && !chosen[row])
            continue;
        count++;
        for (int i = 0; i < table->width; i++) {
            const double value = btp_palm_row(basis, row)[i];
            means[i] += value;
            scales[i] += value * value;
        }
    }
    for (int i = 0; i < table->width; i++) {
        means[i] /= count;
        const double variance = scales[i] / count - means[i] * means[i];
        scales[i] = variance > 1e-12 ? 1 / sqrt(variance) : 0;
    }
    for (int row = 0; row < table->set->sample_count; row++)
        for (int i = 0; i < table->width; i++)
            btp_palm_row(result, row)[i] =
                (float)((btp_palm_row(table, row)[i] - means[i]) * scales[i]);
    return result;
}

btp_palm_table *btp_palm_residuals(const btp_palm_table *table)
{
    const btp_dataset *set = table->set;
    btp_palm_table *result = btp_palm_table_new(set, table->width);

    for (int row = 0; row < set->sample_count; row++) {
        const btp_sample_finger *palm = &set->fingers[set->samples[row].finger];
        const int first = (int)(palm->samples - set->samples);
        for (int other = first; other < first + palm->count; other++)
            for (int i = 0; i < table->width; i++)
                btp_palm_row(result, row)[i] +=
                    (btp_palm_row(table, row)[i] - btp_palm_row(table, other)[i]) /
                    (float)palm->count;
    }
    return result;
}

BTP_VECTORISED
static void add_scaled(double *restrict sum, const float *restrict values, double scale, int count)
{
    for (int i = 0; i < count; i++)
        sum[i] += scale * values[i];
}

/* The sum of each row's product with itself. */
static double *scatter(const btp_palm_table *table)
{
    const size_t width = (size_t)table->width;
    double *matrix = g_new0(double, width *width);

    for (size_t i = 0; i < width; i++) {
        for (int row = 0; row < table->set->sample_count; row++)
            add_scaled(matrix + i * width, btp_palm_row(table, row), btp_palm_row(table, row)[i],
                       (int)i + 1);
        for (size_t j = 0; j < i; j++)
            matrix[j * width + i] = matrix[i * width + j];
    }
    return matrix;
}

static btp_palm_table *projected(const btp_palm_table *table, const double *axes, int count)
{
    btp_palm_table *result = btp_palm_table_new(table->set, count);

    for (int row = 0; row < table->set->sample_count; row++)
        for (int axis = 0; axis < count; axis++) {
            double sum = 0;
            for (int i = 0; i < table->width; i++)
                sum += axes[axis * table->width + i] * btp_palm_row(table, row)[i];
            btp_palm_row(result, row)[axis] = (float)sum;
        }
    return result;
}

/* The scatter within palms is singular at full width, so LDA starts from this many of PCA's axes.
 */
static int axes_for_lda(const btp_palm_table *train)
{
    const int palms = train->set->finger_count;
    return MIN(MIN(2 * palms, (train->set->sample_count - palms) / 2), train->width);
}

int btp_palm_subspace_width(const btp_palm_table *train)
{
    return MIN(train->set->finger_count - 1, axes_for_lda(train));
}

bool btp_palm_subspaces(const btp_palm_table *train, const btp_palm_table *test,
                        btp_palm_table **pca, btp_palm_table **lda, GError **error)
{
    const int kept = axes_for_lda(train), width = btp_palm_subspace_width(train);
    g_autofree double *values = g_new(double, (size_t)train->width);
    g_autofree btp_palm_table *centred_train = btp_palm_standardised(train, train, NULL);
    g_autofree btp_palm_table *centred_test = btp_palm_standardised(test, train, NULL);
    g_autofree double *principal = scatter(centred_train);

    if (width > 0 && btp_eigen(train->width, principal, NULL, values)) {
        g_autofree btp_palm_table *reduced_train = projected(centred_train, principal, kept);
        g_autofree btp_palm_table *reduced_test = projected(centred_test, principal, kept);
        g_autofree btp_palm_table *residuals = btp_palm_residuals(reduced_train);
        g_autofree double *total = scatter(reduced_train);
        g_autofree double *within = scatter(residuals);

        if (btp_eigen(kept, total, within, values)) {
            *pca = projected(centred_test, principal, width);
            *lda = projected(reduced_test, total, width);
            return true;
        }
    }
    g_set_error(error, BTP_TOOL_ERROR, 0, "the training palms vary too little for PCA and LDA");
    return false;
}
