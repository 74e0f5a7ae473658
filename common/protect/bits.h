/* A string of up to 1,024 bits. Its user knows the length, and keeps the bits past it at zero. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BTP_BITS_LIMBS 16

typedef struct {
    uint64_t limb[BTP_BITS_LIMBS];
} btp_bits;

static inline bool btp_bits_get(const btp_bits *bits, int index)
{
    return bits->limb[index >> 6] >> (index & 63) & 1;
}

static inline void btp_bits_flip_if(btp_bits *bits, int index, bool condition)
{
    bits->limb[index >> 6] ^= (uint64_t)condition << (index & 63);
}

static inline void btp_bits_xor(btp_bits *restrict bits, const btp_bits *restrict other)
{
    for (int i = 0; i < BTP_BITS_LIMBS; i++)
        bits->limb[i] ^= other->limb[i];
}

static inline int btp_bits_distance(const btp_bits *a, const btp_bits *b)
{
    int distance = 0;
    for (int i = 0; i < BTP_BITS_LIMBS; i++)
        distance += __builtin_popcountll(a->limb[i] ^ b->limb[i]);
    return distance;
}
