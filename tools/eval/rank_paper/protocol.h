/* The paper's experiment on fixed-length vectors: FVC pairing, and the mean over five seeds. */
#pragma once

#include "eval/stats/scores.h"
#include "protect/rank_hash.h"

#define BTP_PAPER_SEEDS 5
#define BTP_PAPER_TRAINING_IMPRESSIONS 3
#define BTP_PAPER_TEST_IMPRESSIONS 5

/* Test impressions, finger by finger and in order within each. */
typedef struct {
    int dimension;
    GArray *fingers; /* of int, one to a vector */
    GArray *values;  /* of int16_t, `dimension` to a vector */
} btp_vectors;

btp_vectors *btp_vectors_new(int dimension);
/* Scales the vector to fill 16 bits. Neither the hash nor a cosine depends on its length. */
void btp_vectors_add(btp_vectors *vectors, int finger, const double *values);
void btp_vectors_free(btp_vectors *vectors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_vectors, btp_vectors_free)

/*
 * FVC pairing. Genuine: each two impressions of a finger. Impostor: the first impressions of each
 * two fingers. `compare` gets two indexes into `fingers`, the lower first.
 */
btp_scores *btp_fvc_scores(const GArray *fingers, double (*compare)(guint a, guint b, void *data),
                           void *data);

typedef enum {
    BTP_TOKEN_LOST,    /* one seed for everyone */
    BTP_TOKEN_GENUINE, /* a seed for each finger */
    BTP_TOKEN_RENEWED, /* a seed for each impression: the paper's test of linkability */
} btp_token;

/* The share of equal symbols. `round` chooses the seeds. The shape must be valid. */
btp_scores *btp_hashed_scores(const btp_vectors *vectors, btp_rank_shape shape, btp_token token,
                              int round);
/* The mean over the rounds. Each round's EER goes to `each`, unless that is NULL. */
double btp_hashed_eer(const btp_vectors *vectors, btp_rank_shape shape, btp_token token,
                      double each[BTP_PAPER_SEEDS]);
btp_scores *btp_cosine_scores(const btp_vectors *vectors);
/* Of double: each vector's code against its codes under `renewals` other seeds. */
GArray *btp_pseudo_impostor_scores(const btp_vectors *vectors, btp_rank_shape shape, int renewals);
