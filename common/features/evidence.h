/* One score from what each anchor of an aligned touch found. The same rule serves every sensor. */
#pragma once

enum {
    BTP_CLUE_COSINE,     /* with the best of the cells round the anchor */
    BTP_CLUE_NEIGHBOURS, /* the mean of them all: a stranger's ridges match their neighbours too */
    BTP_CLUE_RIVAL,      /* the best anywhere: plain skin matches in many places */
    BTP_CLUE_OFFSET,     /* to the best cell, in pitches, squared */
    BTP_CLUE_WEIGHT,
    BTP_CLUES,
};

typedef struct {
    float area; /* of enrolled skin that the anchor speaks for, in pixels */
    float value[BTP_CLUES];
} btp_clue;

/* tools/train/fit_evidence.py fits these. */
typedef struct {
    float slope[BTP_CLUES];
    float neutral;
    float curve;
    float mean_share;
    float area_bonus;
} btp_evidence_constants;

float btp_evidence(const btp_evidence_constants *rule, const btp_clue *clues, int count);
