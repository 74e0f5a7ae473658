/* The fingers that protection is measured on, each enrolled twice from different touches. */
#pragma once

#include "eval/trials.h"

/* Impressions 1-4 make the first enrolment and 5-8 the second, in a set of eight. */
#define BTP_COHORT_PROTOCOL ((btp_protocol){.enroll = 4, .folds = 2})

typedef struct {
    const btp_dataset *set; /* only fingers of one set are compared: each set is a sensor */
    const btp_sample_finger *finger;
    btp_mosaic *mosaics[2]; /* NULL where the enrolment failed */
} btp_subject;

typedef struct {
    GPtrArray *sets;
    GPtrArray *subjects;
    GPtrArray *whole; /* the subjects that have both mosaics */
} btp_cohort;

/* `folders` ends in NULL. It is an error unless two fingers of some set enrol twice. */
btp_cohort *btp_cohort_load(char *const *folders, GError **error);
void btp_cohort_free(btp_cohort *cohort);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_cohort, btp_cohort_free)

/* The `index`th of `count` subjects spread evenly over the whole ones. */
const btp_subject *btp_cohort_pick(const btp_cohort *cohort, int index, int count);
/* `count` cells' descriptors, spread evenly over the first enrolments. */
GArray *btp_cohort_descriptors(const btp_cohort *cohort, int count);
