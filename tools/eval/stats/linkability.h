#pragma once

#include "eval/stats/scores.h"

/*
 * D_sys of Gomez-Barrero, Galbally, Rathgeb and Busch, with equal priors: 0 when a score says
 * nothing about whether two templates are of one finger, and 1 when it always tells. The genuine
 * scores are the mated ones. Chance alone gives about 0.7 / sqrt(mated scores).
 */
double btp_linkability(const btp_scores *scores);
