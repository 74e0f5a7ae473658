/* Turns a print's similarities to a basis of n prints into a vector of up to n - 1 values. */
#pragma once

#include <glib.h>

typedef struct {
    int size;      /* of the basis */
    int dimension; /* the components with a positive eigenvalue */
    double *means; /* of the kernel's columns */
    double *axes;  /* dimension × size */
} btp_kernel_pca;

/* `similarities` is the symmetric size × size matrix within the basis. NULL if none is found. */
btp_kernel_pca *btp_kernel_pca_new(const double *similarities, int size);
void btp_kernel_pca_free(btp_kernel_pca *pca);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_kernel_pca, btp_kernel_pca_free)

void btp_kernel_pca_project(const btp_kernel_pca *pca, const double *similarities, double *vector);
