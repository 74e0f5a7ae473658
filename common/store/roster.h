/*
 * var/lib/btp/seeds/UID: an account's sealed seed, and the list of its live records. Replacing or
 * removing this one file is what commits an enrolment or a revocation.
 */
#pragma once

#include "base/secret.h"
#include "store/host_key.h"
#include "store/record.h"

/* A nonce, the encrypted seed and a tag. */
#define BTP_SEALED_SEED_SIZE (24 + BTP_SEED_SIZE + 16)

typedef struct {
    btp_account account;
    uint8_t sealed_seed[BTP_SEALED_SEED_SIZE];
    unsigned fingers; /* which of the entries are in use */
    btp_entry entries[BTP_FINGER_COUNT];
} btp_roster;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_roster, btp_secret_free)

/* With a fresh seed and no fingers. */
btp_roster *btp_roster_new(const btp_account *account, const uint8_t host_key[BTP_HOST_KEY_SIZE]);
/* BTP_SEED_SIZE bytes from btp_secret_new. */
uint8_t *btp_roster_open_seed(const btp_roster *roster, const uint8_t host_key[BTP_HOST_KEY_SIZE],
                              GError **error);

GBytes *btp_roster_format(const btp_roster *roster);
btp_roster *btp_roster_parse(GBytes *file, GError **error);

/* Whatever is stored under a uid, which may be from an account that had it earlier. */
btp_roster *btp_roster_load_uid(const btp_store *store, uid_t uid, GError **error);
/* Fails as NOT_ENROLLED unless the name is the same too. */
btp_roster *btp_roster_load(const btp_store *store, const btp_account *account, GError **error);
bool btp_roster_save(const btp_store *store, const btp_roster *roster, GError **error);
/* Fails if the roster belongs to another name that still has the same uid. */
bool btp_roster_check_claim(const btp_roster *roster, const btp_account *account, GError **error);
