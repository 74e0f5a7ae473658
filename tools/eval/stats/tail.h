/* False accept rates too small to count, from an exponential fitted to the highest impostor scores.
 */
#pragma once

#include <glib.h>

/* The share of impostor trials that the fit uses. */
#define BTP_TAIL_SHARE 0.002

typedef struct {
    double score;
    int enrolled; /* fingers, numbered from zero */
    int probe;
} btp_impostor_trial;

typedef struct {
    double start; /* the score that BTP_TAIL_SHARE of the trials exceed */
    double decay; /* the rise in score that makes a false accept e times rarer */
} btp_tail;

double btp_tail_rate(btp_tail tail, double threshold);
double btp_tail_threshold(btp_tail tail, double rate);

/*
 * The first of the `count` fits is to the trials as they are. Each other draws the fingers anew,
 * with replacement, because trials that share a finger are far from independent. Sorts the trials.
 */
void btp_tail_fit(GArray *trials, int fingers, btp_tail *fits, int count);
