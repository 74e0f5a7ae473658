/* One request to the verifier, from connecting to its verdict, with an ear on the terminal. */
#pragma once

#include "options.h"
#include "terminal.h"
#include "wire.h"

typedef enum {
    BTP_ENDED_UNREACHED, /* the verifier is missing or untrusted */
    BTP_ENDED_CANCELLED,
    BTP_ENDED_BY_LINE,    /* the terminal holds a whole line, perhaps empty */
    BTP_ENDED_BY_VERDICT, /* a denial stands in for that of a broken or hung verifier */
} btp_ending;

/* Tells the user all but the verdict, which the caller wipes. The terminal may be left held. */
btp_ending btp_dialogue_run(pam_handle_t *pam, const btp_options *options,
                            const btp_request *request, btp_terminal *terminal, btp_reply *verdict);

/* For a password that was half typed when the dialogue ended. True once its line is whole. */
bool btp_dialogue_finish_line(pam_handle_t *pam, btp_terminal *terminal);
