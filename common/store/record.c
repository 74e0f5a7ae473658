#include "store/record.h"

#include <sodium.h>
#include <string.h>

#include "base/secret.h"
#include "store/format.h"

#define MAGIC "BTPREC"
#define KEY_LABEL "pam_btp record key"
#define KEY_SIZE crypto_aead_xchacha20poly1305_ietf_KEYBYTES
#define NONCE_SIZE crypto_aead_xchacha20poly1305_ietf_NPUBBYTES
#define TAG_SIZE crypto_aead_xchacha20poly1305_ietf_ABYTES
#define PADDING_BLOCK 1024

G_STATIC_ASSERT(BTP_HEADER_SIZE + NONCE_SIZE + BTP_TEMPLATE_MAX_SIZE + PADDING_BLOCK + TAG_SIZE <=
                BTP_RECORD_MAX_SIZE);

/* A record's key, and the associated data that is authenticated with it. */
typedef struct {
    uint8_t key[KEY_SIZE];
    uint8_t context[BTP_HEADER_SIZE + sizeof(btp_account) + sizeof(btp_entry)];
    size_t context_size;
} binding;

void btp_put_account(btp_sink *sink, const btp_account *account)
{
    btp_put_u32(sink, account->uid);
    btp_put_text(sink, account->name);
}

void btp_put_entry(btp_sink *sink, const btp_entry *entry)
{
    btp_put_u8(sink, (uint8_t)entry->finger);
    btp_put_u8(sink, (uint8_t)entry->scheme);
    btp_put_u64(sink, entry->enrolled);
    btp_put_text(sink, entry->reader);
    btp_put(sink, entry->id, sizeof entry->id);
}

static binding *binding_new(const uint8_t seed[BTP_SEED_SIZE], const btp_account *account,
                            const btp_entry *entry)
{
    binding *bound = btp_secret_new(1, sizeof *bound);
    btp_sink context = {bound->context, sizeof bound->context, false};
    crypto_generichash_state hash;

    crypto_generichash_init(&hash, seed, BTP_SEED_SIZE, KEY_SIZE);
    crypto_generichash_update(&hash, (const uint8_t *)KEY_LABEL, strlen(KEY_LABEL));
    crypto_generichash_update(&hash, entry->id, sizeof entry->id);
    crypto_generichash_final(&hash, bound->key, KEY_SIZE);
    sodium_memzero(&hash, sizeof hash);

    btp_put_header(&context, MAGIC);
    btp_put_account(&context, account);
    btp_put_entry(&context, entry);
    g_assert(!context.overrun);
    bound->context_size = sizeof bound->context - context.left;
    return bound;
}

GBytes *btp_record_seal(const uint8_t seed[BTP_SEED_SIZE], const btp_account *account,
                        const btp_entry *entry, GBytes *template)
{
    btp_autosecret binding *bound = binding_new(seed, account, entry);
    size_t size = g_bytes_get_size(template);
    uint8_t *record = g_malloc(BTP_RECORD_MAX_SIZE);
    uint8_t *nonce = record + BTP_HEADER_SIZE;
    uint8_t *body = nonce + NONCE_SIZE;

    g_assert(size > 0 && size <= BTP_TEMPLATE_MAX_SIZE);
    btp_put_header(&(btp_sink){record, BTP_HEADER_SIZE, false}, MAGIC);
    randombytes_buf(nonce, NONCE_SIZE);
    memcpy(body, g_bytes_get_data(template, NULL), size);
    sodium_pad(&size, body, size, PADDING_BLOCK, BTP_TEMPLATE_MAX_SIZE + PADDING_BLOCK);
    crypto_aead_xchacha20poly1305_ietf_encrypt(body, NULL, body, size, bound->context,
                                               bound->context_size, NULL, nonce, bound->key);
    return g_bytes_new_take(record, BTP_HEADER_SIZE + NONCE_SIZE + size + TAG_SIZE);
}

GBytes *btp_record_open(const uint8_t seed[BTP_SEED_SIZE], const btp_account *account,
                        const btp_entry *entry, GBytes *record, GError **error)
{
    btp_source source = {g_bytes_get_data(record, NULL), g_bytes_get_size(record), false};

    if (!btp_take_header(&source, MAGIC, error))
        return NULL;

    const uint8_t *nonce = btp_take(&source, NONCE_SIZE);

    if (!nonce || source.left <= TAG_SIZE || g_bytes_get_size(record) > BTP_RECORD_MAX_SIZE) {
        btp_fail(error, DAMAGED, "damaged: it has the wrong size");
        return NULL;
    }

    btp_autosecret binding *bound = binding_new(seed, account, entry);
    size_t size = source.left - TAG_SIZE;
    btp_autosecret uint8_t *template = btp_secret_new(size, 1);

    if (crypto_aead_xchacha20poly1305_ietf_decrypt(template, NULL, NULL, source.at, source.left,
                                                   bound->context, bound->context_size, nonce,
                                                   bound->key) != 0 ||
        sodium_unpad(&size, template, size, PADDING_BLOCK) != 0) {
        btp_fail(error, DAMAGED, "damaged, revoked or another account's: it fails authentication");
        return NULL;
    }
    return btp_secret_bytes(g_steal_pointer(&template), size);
}

bool btp_record_is_newer(GBytes *record)
{
    btp_source source = {g_bytes_get_data(record, NULL), g_bytes_get_size(record), false};
    g_autoptr(GError) error = NULL;

    return !btp_take_header(&source, MAGIC, &error) && btp_error_is(error, NEWER);
}
