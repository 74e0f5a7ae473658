/* var/lib/btp/tallies/UID: an account's misses in a row, and its last login by other means. */
#pragma once

#include <stdint.h>

#include "store/config.h"

#define BTP_BOOT_ID_SIZE 36
#define BTP_MISSES_BEFORE_WAIT 5
#define BTP_MISSES_BEFORE_OFF 20
#define BTP_WAIT_FOREVER G_MAXUINT

/* A time that no change of the clock can move. All zero means never. */
typedef struct {
    char boot_id[BTP_BOOT_ID_SIZE];
    uint64_t milliseconds; /* since that boot, counting suspension */
} btp_moment;

typedef struct {
    uint32_t misses;
    btp_moment last_miss;
    btp_moment last_password;
} btp_tally;

typedef struct {
    btp_tally tally;
    btp_moment now;
    unsigned wait;
} btp_tally_state;

/* Seconds until the next attempt is allowed: 0, at most 15 minutes, or BTP_WAIT_FOREVER. */
unsigned btp_tally_wait(const btp_tally *tally, const btp_moment *now);
bool btp_tally_password_due(const btp_tally *tally, const btp_config *config,
                            const btp_moment *now);

GBytes *btp_tally_format(const btp_tally *tally);
bool btp_tally_parse(GBytes *file, btp_tally *tally, GError **error);

/* The stored tally, which is all zero if there is none, and the wait that it imposes now. */
bool btp_tally_status(const btp_store *store, uid_t uid, btp_tally_state *state, GError **error);
/* These two need the account's lock. A failure to remove is only logged. */
bool btp_tally_save(const btp_store *store, uid_t uid, const btp_tally *tally, GError **error);
void btp_tally_remove(const btp_store *store, uid_t uid);

/* Both take the lock, forget the misses and replace a damaged tally. */
bool btp_tally_unlock(const btp_store *store, uid_t uid, GError **error);
bool btp_tally_note_password(const btp_store *store, uid_t uid, GError **error);
