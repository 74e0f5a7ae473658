#include "base/secret.h"

#include <sodium.h>
#include <string.h>

/* The block's size sits in a header of one alignment unit. */
enum {
    ALIGNMENT = 64
};

void *btp_secret_new(size_t count, size_t size)
{
    size_t bytes;

    if (!g_size_checked_mul(&bytes, count, size) || !g_size_checked_add(&bytes, bytes, ALIGNMENT))
        g_error("allocation too large");

    uint8_t *block = g_aligned_alloc0(1, bytes, ALIGNMENT);

    memcpy(block, &bytes, sizeof bytes);
    return block + ALIGNMENT;
}

void btp_secret_free(void *secret)
{
    if (!secret)
        return;

    uint8_t *block = (uint8_t *)secret - ALIGNMENT;
    size_t bytes;

    memcpy(&bytes, block, sizeof bytes);
    sodium_memzero(block, bytes);
    g_aligned_free(block);
}

GBytes *btp_secret_bytes(void *secret, size_t size)
{
    return g_bytes_new_with_free_func(secret, size, btp_secret_free, secret);
}
