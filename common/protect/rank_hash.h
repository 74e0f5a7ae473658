/*
 * The ranking-based hash of Jin, Hwang, Kim, Cho, Lai and Teoh. Each of m symbols permutes the
 * vector in p ways, multiplies the first k entries place by place, and names the place of the
 * largest product. Largest means signed, not in magnitude; the first of equals wins.
 */
#pragma once

#include <glib.h>

#include "protect/stream.h"

#define BTP_RANK_WORD_BITS 32
#define BTP_RANK_MAX_DIMENSION 65536
#define BTP_RANK_MAX_ORDER 8
#define BTP_RANK_MAX_PICKS (1 << 24)

typedef struct {
    int dimension;
    int m;
    int k;
    int p;
} btp_rank_shape;

typedef struct {
    btp_rank_shape shape;
    /* A code is `planes` rows of `plane_words` words. Row b holds bit b of every symbol. */
    int planes;
    int plane_words;
    /* picks[(symbol * k + place) * p + factor] indexes the vector. As secret as the seed. */
    uint16_t picks[];
} btp_rank_hash;

/* NULL unless 2 <= k <= dimension, m and p are positive, and m * k * p is within the limits. */
btp_rank_hash *btp_rank_hash_new(btp_rank_shape shape, const uint8_t seed[BTP_SEED_SIZE]);
void btp_rank_hash_free(btp_rank_hash *hash);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_rank_hash, btp_rank_hash_free)

size_t btp_rank_code_words(const btp_rank_hash *hash);
/* Hashes `count` vectors, laid end to end, to as many codes. */
void btp_rank_hash_apply(const btp_rank_hash *hash, const int16_t *vectors, size_t count,
                         uint32_t *codes);
