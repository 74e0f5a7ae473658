/* The paper's protocol: five random samples of each palm enrol, and the rest probe every palm. */
#pragma once

#include "eval/palm/compcode.h"
#include "eval/palm/table.h"
#include "eval/stats/scores.h"
#include "protect/bch.h"

#define BTP_PALM_ENROLLED 5
#define BTP_PALM_DRAWS 6
/* The shortest key that the paper accepts. */
#define BTP_PALM_MIN_KEY_BITS 71

typedef struct {
    int n;
    /* The signs of the features furthest from the population's mean, in place of DROBA. */
    bool one_bit;
    /* For shrinking each feature's variance, or NULL to trust five samples as the paper does. */
    const btp_palm_table *training;
    bool retrieve_keys;
} btp_palm_method;

/* Keys bound with the strongest code that carries BTP_PALM_MIN_KEY_BITS. */
typedef struct {
    btp_bch_shape code; /* all zero when no key was bound */
    int owners_served;
    int strangers_served;
    int decodings;
    int surprises; /* a wrong key, or an outcome that the count of bit errors did not foretell */
} btp_palm_retrieval;

/* The scores, over all draws, are minus the fraction of differing bits. */
btp_scores *btp_palm_trials(const btp_palm_table *features, const btp_palm_method *method,
                            btp_palm_retrieval *retrieval);

/* Against the nearest of the five enrolled codes. */
btp_scores *btp_palm_compcode_trials(const btp_dataset *set);
