/*
 * Serialises changes to one account's files: one byte of var/lib/btp/lock for each uid. No lock is
 * ever held while waiting for a finger.
 */
#pragma once

#include "store/store.h"

typedef struct btp_lock btp_lock;

/* Both fail as BUSY after a few seconds. */
btp_lock *btp_lock_account(const btp_store *store, uid_t uid, GError **error);
btp_lock *btp_lock_everyone(const btp_store *store, GError **error);
void btp_lock_release(btp_lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_lock, btp_lock_release)
