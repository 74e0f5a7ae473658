/* Removes an account's dead records. They open nothing already, so a failure is only logged. */
#pragma once

#include "store/roster.h"

/* Spares those on the roster and those in a newer format; with no roster, none. */
void btp_sweep(const btp_store *store, uid_t uid, const btp_roster *roster);
