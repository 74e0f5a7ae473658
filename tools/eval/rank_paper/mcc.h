/*
 * Minutia Cylinder-Code (Cappelli, Ferrara and Maltoni), with its usual parameters and its local
 * similarity sort. It was patented in Italy, and no login uses it.
 */
#pragma once

#include "eval/rank_paper/minutiae.h"

typedef struct btp_mcc btp_mcc;

btp_mcc *btp_mcc_new(const GArray *minutiae);
void btp_mcc_free(btp_mcc *mcc);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_mcc, btp_mcc_free)

/* From 0 to 1. It is 0 when a print has no valid cylinder. */
double btp_mcc_similarity(const btp_mcc *a, const btp_mcc *b);
