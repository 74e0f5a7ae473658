/* Removes an account's dead records. They open nothing already, so a failure is only logged. */
#pragma once

#include "store/roster.h"

/* Spares those in a newer format. */
void btp_sweep_unlisted(const btp_store *store, const btp_roster *roster);
void btp_sweep_all(const btp_store *store, uid_t uid);
