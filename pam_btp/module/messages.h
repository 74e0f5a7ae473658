/*
 * Everything that the module says to a user. PAM_SILENT is ignored: sudo always passes it, and a
 * reader that waits unannounced takes touches meant for something else.
 */
#pragma once

#include <security/pam_modules.h>

#include "wire.h"

/* A prompt is the only PAM_TEXT_INFO, so a host may take one as "the reader is ready". */
void btp_say_reply(pam_handle_t *pam, const btp_reply *reply, bool can_skip);
void btp_say_keep_typing(pam_handle_t *pam);
/* The answer, to be wiped and freed, or NULL. */
char *btp_ask_password_or_finger(pam_handle_t *pam);
