/* Makes the host key, which only enrolment does. */
#pragma once

#include "store/host_key.h"

/* The TPM that a new key would be sealed to, or NULL. Free with g_free. */
char *btp_host_key_choose_tpm(const btp_store *store, const btp_config *config);
/* Makes the key if the store has neither a key nor seeds. A TPM that fails is an error. */
btp_host_key *btp_host_key_provide(const btp_store *store, const btp_config *config,
                                   GError **error);
