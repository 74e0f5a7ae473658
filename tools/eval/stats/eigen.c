#include "eval/stats/eigen.h"

#include <lapacke.h>

bool btp_eigen(int size, double *a, double *b, double *values)
{
    /* LAPACK gives the smallest first. Its columns are our rows, and symmetry hides the rest. */
    for (size_t i = 0; i < (size_t)size * (size_t)size; i++)
        a[i] = -a[i];
    int status = b ? LAPACKE_dsygvd(LAPACK_COL_MAJOR, 1, 'V', 'U', size, a, size, b, size, values)
                   : LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', size, a, size, values);
    if (status != 0)
        return false;
    for (int i = 0; i < size; i++)
        values[i] = -values[i];
    return true;
}
