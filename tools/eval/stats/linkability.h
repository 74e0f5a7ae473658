#pragma once

#include "eval/stats/scores.h"

/*
 * D_sys of Gomez-Barrero, Galbally, Rathgeb and Busch, with equal priors: 0 when a score says
 * nothing about whether two templates are of one finger, and 1 when it always tells. The genuine
 * scores are the mated ones.
 */
double btp_linkability(const btp_scores *scores);
/* The mean D_sys of the same scores dealt out at random: what an unlinkable system would show. */
double btp_linkability_by_chance(const btp_scores *scores);
