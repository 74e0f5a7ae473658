/* One login at the reader: prompts, touches and misses, up to the verdict. */
#pragma once

#include "caller.h"
#include "store/login.h"
#include "wire.h"

typedef struct {
    const btp_store *store;
    btp_caller caller;
    btp_request request;
    btp_account account;
    /* Owned, and NULL until they are needed. */
    btp_config *config;
    btp_login *login;
    btp_reader *reader;
} btp_dialogue;

/* True, and `verdict` a match, only if the store granted the login. */
bool btp_dialogue_run(btp_dialogue *dialogue, btp_reply *verdict,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Waits for the reader to close, so send the verdict first. */
void btp_dialogue_end(btp_dialogue *dialogue);
