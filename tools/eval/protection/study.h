/* How well the product's own templates are protected, in the terms of ISO/IEC 24745 and 30136. */
#pragma once

#include "eval/protection/cohort.h"
#include "eval/protection/exposed.h"
#include "eval/stats/report.h"

typedef struct {
    btp_report *report;
    const btp_cohort *owners;
    const btp_cohort *others; /* the prints that an attacker has */
    const btp_background *background;
} btp_study;

/* All the parts below. Both lists of folders end in NULL, and must share no finger. */
bool btp_protection_report(btp_report *report, char *const *owners, char *const *others,
                           GError **error);

/* Unprotected against protected, and old templates under new seeds. */
void btp_study_accuracy_and_revocation(const btp_study *study);
/* For several m, k and p: how well a code matches, and how well its descriptor comes back. */
void btp_study_hash_shapes(const btp_study *study);
/* What is recovered from whole templates, and what that opens. */
void btp_study_inversion(const btp_study *study);
void btp_study_linking(const btp_study *study);
/* How many of other people's touches free a bound key. */
void btp_study_guessing(const btp_study *study);
