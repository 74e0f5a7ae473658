#include "protect/rank_compare.h"

#include <string.h>

enum {
    WORDS = BTP_RANK_CODE_WORDS / 2,
    PLANE_WORDS = WORDS / BTP_RANK_PLANES
};

/* Two codes at an angle a differ in a / pi of their symbols. The cubic is close to cos a. */
static inline int8_t cosine(int differing)
{
    float near = (float)MAX(BTP_RANK_M - 2 * differing, 0) / BTP_RANK_M;

    return (int8_t)(near * (1.56F - 0.56F * near * near) * INT8_MAX);
}

static inline __attribute__((always_inline)) void compare_all(const btp_rank_template *template,
                                                              const uint32_t *codes, int anchors,
                                                              int8_t *restrict cosines)
{
    int cells = template->grid.count;

    for (int anchor = 0; anchor < anchors; anchor++, cosines += cells) {
        uint64_t ways[2][WORDS];

        memcpy(ways, codes + (ptrdiff_t)anchor * 2 * BTP_RANK_CODE_WORDS, sizeof ways);
        for (int cell = 0; cell < cells; cell++) {
            int64_t differing[2] = {0};

#pragma GCC unroll 16
            for (int word = 0; word < 2 * PLANE_WORDS; word++) {
                uint64_t differs = 0;

                for (int at = word / 2; at < WORDS; at += PLANE_WORDS)
                    differs |= ways[word % 2][at] ^ template->codes[at][cell];
                differing[word % 2] += __builtin_popcountll(differs);
            }
            cosines[cell] = cosine((int)MIN(differing[0], differing[1]));
        }
    }
}

#ifdef __x86_64__
/* target_clones cannot ask for this extension. */
__attribute__((target("avx512vpopcntdq,avx512bw,avx512dq"))) static void
compare_wide(const btp_rank_template *template, const uint32_t *codes, int anchors, int8_t *cosines)
{
    compare_all(template, codes, anchors, cosines);
}

__attribute__((target_clones("popcnt", "default")))
#endif
static void
compare_narrow(const btp_rank_template *template, const uint32_t *codes, int anchors,
               int8_t *cosines)
{
    compare_all(template, codes, anchors, cosines);
}

void btp_rank_compare(const btp_rank_template *template, const uint32_t *codes, int anchors,
                      int8_t *cosines)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bw")) {
        compare_wide(template, codes, anchors, cosines);
        return;
    }
#endif
    compare_narrow(template, codes, anchors, cosines);
}
