/*
 * The helper data scheme: a random secret that comes back from any bit string within t bits of the
 * enrolled one. The secret is the hash of a random BCH codeword, so it has the code's k bits.
 */
#pragma once

#include "protect/bch.h"

#define BTP_LOCK_SECRET_SIZE 32
#define BTP_LOCK_CHECK_SIZE 8

typedef struct {
    btp_bits helper; /* the codeword, exclusive-or the enrolled bits */
    uint8_t check[BTP_LOCK_CHECK_SIZE];
} btp_lock;

void btp_lock_close(const btp_bch *code, const btp_bits *enrolled, btp_lock *lock,
                    uint8_t secret[BTP_LOCK_SECRET_SIZE]);

/*
 * `errors`, unless NULL, gets the number of bits that were corrected. A failure sets neither it nor
 * `secret`. A wrong codeword passes the check once in 2^64.
 */
bool btp_lock_open(const btp_bch *code, const btp_lock *lock, const btp_bits *offered,
                   uint8_t secret[BTP_LOCK_SECRET_SIZE], int *errors) G_GNUC_WARN_UNUSED_RESULT;
