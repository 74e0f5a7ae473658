/* etc/btp/templates/UID: the files of an account's records. */
#pragma once

#include "store/roster.h"

/* A listed finger's template, of a scheme and model that this program has. */
GBytes *btp_shelf_load(const btp_store *store, const btp_roster *roster,
                       const uint8_t seed[BTP_SEED_SIZE], btp_finger finger, GError **error);
bool btp_shelf_save(const btp_store *store, const btp_roster *roster,
                    const uint8_t seed[BTP_SEED_SIZE], btp_finger finger, GBytes *template,
                    GError **error);

/*
 * Tidying removes the records that the roster does not list, unless they are in a newer format;
 * clearing removes all. They are dead already, so a failure is only logged.
 */
void btp_shelf_tidy(const btp_store *store, const btp_roster *roster);
void btp_shelf_clear(const btp_store *store, uid_t uid);
