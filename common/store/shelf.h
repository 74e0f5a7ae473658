/* etc/btp/templates/UID: the files of an account's records. */
#pragma once

#include "store/directory.h"
#include "store/roster.h"

#define BTP_RECORD_NAME_BYTES 16

typedef struct {
    char text[2 * BTP_RECORD_NAME_BYTES + 1];
} btp_record_name;

btp_record_name btp_shelf_name(const btp_entry *entry);
btp_directory *btp_shelf_open(const btp_store *store, uid_t uid, btp_opening opening,
                              GError **error);

/* A listed finger's template, of a scheme and model that this program has. */
GBytes *btp_shelf_load(const btp_store *store, const btp_roster *roster,
                       const uint8_t seed[BTP_SEED_SIZE], btp_finger finger, GError **error);
bool btp_shelf_save(const btp_store *store, const btp_roster *roster,
                    const uint8_t seed[BTP_SEED_SIZE], btp_finger finger, GBytes *template,
                    GError **error);
