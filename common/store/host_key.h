/* var/lib/btp/host.key: the key under which every seed is sealed, itself sealed to a TPM or plain.
 */
#pragma once

#include <stdint.h>

#include "store/config.h"

#define BTP_HOST_KEY_SIZE 32

typedef struct btp_host_key btp_host_key;

/* The TPM that a new key would be sealed to, or NULL. Free with g_free. */
char *btp_host_key_choose_tpm(const btp_store *store, const btp_config *config);

/* False only when it is certainly absent. */
bool btp_host_key_exists(const btp_store *store);
/* Starts any unsealing, and does not wait for it. */
btp_host_key *btp_host_key_open(const btp_store *store, const btp_config *config, GError **error);
/* Makes the key if the store has neither a key nor seeds. A TPM that fails is an error. */
btp_host_key *btp_host_key_provide(const btp_store *store, const btp_config *config,
                                   GError **error);
void btp_host_key_free(btp_host_key *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_host_key, btp_host_key_free)

bool btp_host_key_is_sealed(const btp_host_key *key);
/* While the TPM is at work, a descriptor that becomes readable when it is done; otherwise -1. */
int btp_host_key_fd(const btp_host_key *key);
/* Waits for the TPM if need be. The bytes belong to `key`. */
const uint8_t *btp_host_key_get(btp_host_key *key, GError **error);

/* Fails if the file has been destroyed or replaced since the key was opened. */
bool btp_host_key_check_current(const btp_store *store, const btp_host_key *key, GError **error);
/* Needs everyone's lock, and no TPM. */
bool btp_host_key_destroy(const btp_store *store, GError **error);
