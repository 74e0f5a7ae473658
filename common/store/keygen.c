#include "store/keygen.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

#include "base/log.h"
#include "base/secret.h"
#include "store/area.h"
#include "store/lock.h"
#include "store/tpm.h"

char *btp_host_key_choose_tpm(const btp_store *store, const btp_config *config)
{
    g_autofree char *device = btp_host_key_tpm(store, config);
    /* Only certain absence counts: any other failure must not lead to a plain key. */
    bool absent = access(device, F_OK) != 0 && errno == ENOENT;

    if (g_str_equal(config->tpm, "off") || (g_str_equal(config->tpm, "auto") && absent))
        return NULL;
    return g_steal_pointer(&device);
}

/* The file for a fresh key, sealed to `device` unless that is NULL. */
static GBytes *generate(const char *device, GError **error)
{
    uint8_t *bytes = btp_secret_new(BTP_HOST_KEY_SIZE, 1);

    randombytes_buf(bytes, BTP_HOST_KEY_SIZE);

    g_autoptr(GBytes) key = btp_secret_bytes(bytes, BTP_HOST_KEY_SIZE);
    g_autoptr(btp_tpm_job) job = device ? btp_tpm_start(BTP_TPM_SEAL, device, key, error) : NULL;
    g_autoptr(GBytes) sealed = job ? btp_tpm_finish(job, error) : NULL;

    if (!device)
        return btp_host_key_format(key, false);
    return sealed ? btp_host_key_format(sealed, true) : NULL;
}

static bool create_unless_present(const btp_store *store, const btp_config *config, GError **error)
{
    g_autoptr(btp_lock) lock = btp_lock_everyone(store, error);

    if (!lock || btp_host_key_exists(store))
        return lock != NULL;

    g_autoptr(GArray) enrolled = btp_area_list_uids(store, BTP_AREA_SEEDS, error);

    if (!enrolled)
        return false;
    if (enrolled->len > 0)
        return btp_fail(error, HOST_KEY,
                        "the host key is missing, but seeds sealed under it remain");

    g_autofree char *device = btp_host_key_choose_tpm(store, config);
    g_autoptr(GBytes) file = generate(device, error);

    if (!file || !btp_area_write(store, BTP_AREA_STATE, BTP_HOST_KEY_FILE, file, error))
        return false;
    btp_log(LOG_NOTICE, "made the host key, %s", device ? "sealed to the TPM" : "with no TPM");
    return true;
}

btp_host_key *btp_host_key_provide(const btp_store *store, const btp_config *config, GError **error)
{
    if (!btp_host_key_exists(store) && !create_unless_present(store, config, error))
        return NULL;
    return btp_host_key_open(store, config, error);
}
