#include "protect/key_lock.h"

#include <sodium.h>
#include <string.h>

typedef struct {
    btp_bits word;
    btp_bits codeword;
    struct {
        uint8_t secret[BTP_LOCK_SECRET_SIZE];
        uint8_t check[BTP_LOCK_CHECK_SIZE];
    } digest;
} workspace;

/* The helper data is the salt, so that one search for codewords serves only one lock. */
static void hash_codeword(const btp_lock *lock, workspace *work)
{
    uint64_t input[2][BTP_BITS_LIMBS];

    for (int i = 0; i < BTP_BITS_LIMBS; i++) {
        input[0][i] = GUINT64_TO_LE(lock->helper.limb[i]);
        input[1][i] = GUINT64_TO_LE(work->codeword.limb[i]);
    }
    crypto_generichash((uint8_t *)&work->digest, sizeof work->digest, (const uint8_t *)input,
                       sizeof input, NULL, 0);
    sodium_memzero(input, sizeof input);
}

void btp_lock_close(const btp_bch *code, const btp_bits *enrolled, btp_lock *lock,
                    uint8_t secret[BTP_LOCK_SECRET_SIZE])
{
    workspace work;

    randombytes_buf(&work.word, sizeof work.word);
    btp_bch_encode(code, &work.word, &work.codeword);
    lock->helper = work.codeword;
    btp_bits_xor(&lock->helper, enrolled);
    hash_codeword(lock, &work);
    memcpy(lock->check, work.digest.check, sizeof lock->check);
    memcpy(secret, work.digest.secret, BTP_LOCK_SECRET_SIZE);
    sodium_memzero(&work, sizeof work);
}

bool btp_lock_open(const btp_bch *code, const btp_lock *lock, const btp_bits *offered,
                   uint8_t secret[BTP_LOCK_SECRET_SIZE], int *errors)
{
    workspace work = {.word = *offered};
    bool opened = false;

    btp_bits_xor(&work.word, &lock->helper);
    if (btp_bch_decode(code, &work.word, &work.codeword)) {
        hash_codeword(lock, &work);
        opened = sodium_memcmp(work.digest.check, lock->check, sizeof lock->check) == 0;
    }
    if (opened) {
        memcpy(secret, work.digest.secret, BTP_LOCK_SECRET_SIZE);
        if (errors)
            *errors = btp_bits_distance(&work.word, &work.codeword);
    }
    sodium_memzero(&work, sizeof work);
    return opened;
}
