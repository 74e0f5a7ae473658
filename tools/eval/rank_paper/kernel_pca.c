#include "eval/rank_paper/kernel_pca.h"

#include <math.h>

#include "eval/stats/eigen.h"

/*
 * The paper does not give its kernel; a Gaussian of the dissimilarity is our assumption. MCC scores
 * are no inner products, and a wider one leaves negative eigenvalues, so fewer than n - 1 values.
 */
#define KERNEL_SIGMA 0.2
#define MIN_EIGENVALUE 1e-9

static double kernel(double similarity)
{
    return exp(-pow((1 - similarity) / KERNEL_SIGMA, 2) / 2);
}

static void centre_row(const btp_kernel_pca *pca, const double *similarities, double *row)
{
    double mean = 0;

    for (int i = 0; i < pca->size; i++) {
        row[i] = kernel(similarities[i]) - pca->means[i];
        mean += row[i] / pca->size;
    }
    for (int i = 0; i < pca->size; i++)
        row[i] -= mean;
}

btp_kernel_pca *btp_kernel_pca_new(const double *similarities, int size)
{
    size_t n = (size_t)size;
    g_autoptr(btp_kernel_pca) pca = g_new(btp_kernel_pca, 1);
    g_autofree double *eigenvalues = g_new(double, n);

    *pca = (btp_kernel_pca){.size = size, .means = g_new0(double, n), .axes = g_new(double, n *n)};
    for (size_t i = 0; i < n * n; i++)
        pca->means[i % n] += kernel(similarities[i]) / size;
    for (size_t row = 0; row < n; row++)
        centre_row(pca, similarities + row * n, pca->axes + row * n);
    if (!btp_eigen(size, pca->axes, NULL, eigenvalues))
        return NULL;

    for (size_t axis = 0; axis < n && eigenvalues[axis] > MIN_EIGENVALUE; axis++) {
        /* An eigenvector's sign is the solver's whim, and the signed hash would depend on it. */
        double scale = copysign(1 / sqrt(eigenvalues[axis]), pca->axes[axis * n]);

        for (size_t i = 0; i < n; i++)
            pca->axes[axis * n + i] *= scale;
        pca->dimension++;
    }
    return pca->dimension > 0 ? g_steal_pointer(&pca) : NULL;
}

void btp_kernel_pca_free(btp_kernel_pca *pca)
{
    if (!pca)
        return;
    g_free(pca->means);
    g_free(pca->axes);
    g_free(pca);
}

void btp_kernel_pca_project(const btp_kernel_pca *pca, const double *similarities, double *vector)
{
    g_autofree double *row = g_new(double, (size_t)pca->size);

    centre_row(pca, similarities, row);
    for (int axis = 0; axis < pca->dimension; axis++) {
        vector[axis] = 0;
        for (int i = 0; i < pca->size; i++)
            vector[axis] += pca->axes[axis * pca->size + i] * row[i];
    }
}
