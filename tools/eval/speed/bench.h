/* Times logins, ours and libfprint's by turns, on the same images. */
#pragma once

#include "eval/dataset.h"
#include "protect/template.h"

typedef enum {
    BTP_STAGE_OPEN,    /* decrypting the records */
    BTP_STAGE_EXPAND,  /* the seed, and parsing the templates */
    BTP_STAGE_READ,    /* image to descriptors */
    BTP_STAGE_COMPARE, /* hashing or unlocking, the verdict, and wiping */
    BTP_STAGE_TOTAL,
    BTP_STAGE_PEER_EXTRACTION,
    BTP_STAGE_PEER_MATCHING, /* always against one finger */
    BTP_STAGE_PEER_TOTAL,
    BTP_STAGE_COUNT,
} btp_stage;

typedef enum {
    BTP_TIMED_ACCEPT = 1,
    BTP_TIMED_REJECT = 2,
    BTP_TIMED_POOR_TOUCH = 4,
} btp_timed_outcome;

typedef struct {
    btp_scheme scheme;
    int fingers; /* in the account: 1 or BTP_MAX_FINGERS */
    btp_timed_outcome outcome;
    size_t record_size;
    double ms[BTP_STAGE_COUNT];
} btp_timed_login;

/*
 * Enrols each finger's first `enrolled` impressions. Each later one then probes its own finger's
 * account and another's. Returns an array of btp_timed_login, for each of the schemes.
 */
GArray *btp_bench_run(const btp_dataset *set, int enrolled, const btp_scheme *schemes,
                      int scheme_count, GError **error);
