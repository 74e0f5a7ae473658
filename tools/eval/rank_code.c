#include "eval/rank_code.h"

int btp_rank_symbol(const btp_rank_hash *hash, const uint32_t *code, int index)
{
    const int word = index / BTP_RANK_WORD_BITS, bit = index % BTP_RANK_WORD_BITS;
    uint32_t symbol = 0;

    for (int plane = 0; plane < hash->planes; plane++)
        symbol |= (code[plane * hash->plane_words + word] >> bit & 1) << plane;
    return (int)symbol;
}

int btp_rank_agreement(const btp_rank_hash *hash, const uint32_t *a, const uint32_t *b)
{
    int agreement = hash->shape.m;

    for (int word = 0; word < hash->plane_words; word++) {
        uint32_t differs = 0;

        for (int at = word; at < hash->planes * hash->plane_words; at += hash->plane_words)
            differs |= a[at] ^ b[at];
        agreement -= __builtin_popcount(differs);
    }
    return agreement;
}

void btp_rank_template_code(const btp_rank_template *template, int cell, uint32_t *code)
{
    for (int word = 0; word < BTP_RANK_CODE_WORDS; word++)
        code[word] = (uint32_t)(template->codes[word / 2][cell] >> (word % 2 * 32));
}
