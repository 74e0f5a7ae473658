/* var/lib/btp/host.key: the key under which every seed is sealed, itself sealed to a TPM or plain.
 */
#pragma once

#include <stdint.h>

#include "store/config.h"

#define BTP_HOST_KEY_FILE "host.key"
#define BTP_HOST_KEY_SIZE 32

typedef struct btp_host_key btp_host_key;

/* Where the TPM is, if there is one. Free with g_free. */
char *btp_host_key_tpm(const btp_store *store, const btp_config *config);
/* The file for a key, or for what a TPM has made of one. */
GBytes *btp_host_key_format(GBytes *payload, bool sealed);

/* False only when it is certainly absent. */
bool btp_host_key_exists(const btp_store *store);
/* Starts any unsealing, and does not wait for it. */
btp_host_key *btp_host_key_open(const btp_store *store, const btp_config *config, GError **error);
void btp_host_key_free(btp_host_key *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_host_key, btp_host_key_free)

bool btp_host_key_is_sealed(const btp_host_key *key);
/* While the TPM is at work, a descriptor that becomes readable when it is done; otherwise -1. */
int btp_host_key_fd(const btp_host_key *key);
/* Waits for the TPM if need be. The bytes belong to `key`. */
const uint8_t *btp_host_key_get(btp_host_key *key, GError **error);

/* Fails if the file has been destroyed or replaced since the key was opened. */
bool btp_host_key_check_current(const btp_store *store, const btp_host_key *key, GError **error);
