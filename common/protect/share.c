#include "protect/share.h"

#include <sodium.h>
#include <string.h>

/* In AES's field, with no table or branch that depends on the operands. */
static uint8_t multiply(uint8_t a, uint8_t b)
{
    unsigned product = 0;

    for (int bit = 7; bit >= 0; bit--)
        product = product << 1 ^ (0x11bU & -(product >> 7)) ^ (a & -((unsigned)b >> bit & 1U));
    return (uint8_t)product;
}

/* a^254 */
static uint8_t invert(uint8_t a)
{
    uint8_t inverse = 1;

    for (int i = 0; i < 7; i++) {
        a = multiply(a, a);
        inverse = multiply(inverse, a);
    }
    return inverse;
}

void btp_share_split(const uint8_t key[BTP_SHARE_SIZE], int threshold, int count, btp_share *shares)
{
    uint8_t coefficient[BTP_SHARE_SIZE];

    for (int i = 0; i < count; i++)
        shares[i] = (btp_share){.number = (uint8_t)(i + 1)};
    /* Horner's rule at every share's number, on a random polynomial whose constant is the key. */
    for (int degree = threshold - 1; degree >= 0; degree--) {
        if (degree > 0)
            randombytes_buf(coefficient, sizeof coefficient);
        else
            memcpy(coefficient, key, sizeof coefficient);
        for (btp_share *share = shares; share < shares + count; share++)
            for (int i = 0; i < BTP_SHARE_SIZE; i++)
                share->value[i] = multiply(share->value[i], share->number) ^ coefficient[i];
    }
    sodium_memzero(coefficient, sizeof coefficient);
}

void btp_share_join(const btp_share *shares, int count, uint8_t key[BTP_SHARE_SIZE])
{
    memset(key, 0, BTP_SHARE_SIZE);
    for (const btp_share *share = shares; share < shares + count; share++) {
        /* Lagrange's weight at zero. */
        uint8_t above = 1, below = 1;
        for (const btp_share *other = shares; other < shares + count; other++)
            if (other != share) {
                above = multiply(above, other->number);
                below = multiply(below, other->number ^ share->number);
            }
        const uint8_t weight = multiply(above, invert(below));
        for (int i = 0; i < BTP_SHARE_SIZE; i++)
            key[i] ^= multiply(share->value[i], weight);
    }
}
