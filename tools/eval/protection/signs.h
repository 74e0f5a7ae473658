/*
 * The largest of k products is positive unless all are negative. So each symbol of a rank code is a
 * parity check on the signs of p values, which fails with chance 2^-k.
 */
#pragma once

#include "features/descriptor.h"
#include "protect/rank_hash.h"

/* The likeliest signs that it finds, on sizes guessed from how often each value is in a winner. */
void btp_solve_signs(const btp_rank_hash *hash, const uint32_t *code,
                     float values[BTP_DESCRIPTOR_SIZE]);
