/* Shamir's threshold sharing of a 256-bit key, byte by byte over GF(256). */
#pragma once

#include <stdint.h>

#define BTP_SHARE_SIZE 32
#define BTP_MAX_SHARES 255

typedef struct {
    uint8_t number; /* from 1 */
    uint8_t value[BTP_SHARE_SIZE];
} btp_share;

/*
 * Fills `shares[count]`, numbered from 1, for 1 <= threshold <= count <= BTP_MAX_SHARES. Any
 * `threshold` of them give the key, and fewer say nothing about it.
 */
void btp_share_split(const uint8_t key[BTP_SHARE_SIZE], int threshold, int count,
                     btp_share *shares);

/* Too few shares, a wrong one or a repeated one give some other key, so check the result. */
void btp_share_join(const btp_share *shares, int count, uint8_t key[BTP_SHARE_SIZE]);
