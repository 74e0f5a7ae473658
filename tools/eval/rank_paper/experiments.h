/* The rank-hashing paper's tables and plots, from images. */
#pragma once

#include "eval/stats/report.h"
#include "protect/rank_hash.h"

/* The paper's best setting, for vectors of any length. */
#define BTP_PAPER_SHAPE ((btp_rank_shape){.m = 600, .k = 128, .p = 2})

/*
 * The `pooled` folders give the basis and the paper's experiments. The `outside` ones are tried
 * with none of their fingers in the basis, beside the login matcher. Both lists end in NULL.
 */
bool btp_rank_paper_report(btp_report *report, char *const *pooled, char *const *outside,
                           btp_rank_shape shape, GError **error);
