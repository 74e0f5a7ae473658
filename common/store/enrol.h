/* Adds or replaces one finger. Nothing changes until the last step, which is atomic. */
#pragma once

#include "store/roster.h"

typedef struct {
    btp_account account;
    btp_finger finger;
    btp_scheme scheme;
    const char *reader; /* the model */
} btp_enrol_request;

/*
 * Finds, before any touch is asked for, what would make the commit fail. `*known` is set to the
 * traits in another finger's record from the same reader, or to NULL; free it with g_free.
 */
bool btp_enrol_prepare(const btp_store *store, btp_host_key *host_key,
                       const btp_enrol_request *request, btp_reader_traits **known, GError **error);
bool btp_enrol_commit(const btp_store *store, btp_host_key *host_key,
                      const btp_enrol_request *request, const btp_mosaic *mosaic, GError **error);
