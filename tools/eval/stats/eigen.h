/* Symmetric eigenproblems. Matrices are size × size, row by row. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/*
 * Solves A v = λ v, or A v = λ B v for a positive definite `b` (NULL for none), which it
 * overwrites. Row i of `a` becomes the vector of values[i], largest first, scaled so that vᵀv or
 * vᵀBv is 1. False when `b` is not positive definite or the solver does not converge.
 */
bool btp_eigen(int size, double *a, double *b, double *values) G_GNUC_WARN_UNUSED_RESULT;
