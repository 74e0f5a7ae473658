/* Works back from rank codes to descriptors, for someone who holds the seed. */
#pragma once

#include "features/descriptor.h"
#include "protect/rank_hash.h"

typedef enum {
    BTP_RECOVER_DESCENT,     /* from a random start */
    BTP_RECOVER_SIGNS_FIRST, /* from signs solved over GF(2) */
    BTP_RECOVER_INFORMED,    /* from the nearest of other people's, along their covariance */
    BTP_RECOVER_METHODS,
} btp_recovery_method;

/* What anyone can learn from other people's prints. */
typedef struct {
    int count;
    float covariance[BTP_DESCRIPTOR_SIZE][BTP_DESCRIPTOR_SIZE];
    btp_descriptor descriptors[];
} btp_background;

/* From an array of btp_descriptor that is not empty. Free it with g_free. */
btp_background *btp_background_new(const GArray *descriptors);

const char *btp_recovery_name(btp_recovery_method method);

/* At an even order p, a descriptor and its negative have one code, and either may come out. */
void btp_recover(const btp_rank_hash *hash, const btp_background *others,
                 btp_recovery_method method, const uint32_t *codes, int count,
                 btp_descriptor *found);
