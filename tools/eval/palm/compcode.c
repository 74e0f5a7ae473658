#include "eval/palm/compcode.h"

#include <glib.h>

#include "base/vector.h"

#define SIDE 32
#define STEP (BTP_GABOR_SIDE / SIDE)
#define ORIENTATIONS (2 * BTP_COMPCODE_PLANES)
#define REACH 2
/* The usual filter for 128-pixel palms. */
#define FREQUENCY 0.0916
#define SIGMA 5.6179

btp_compcode btp_compcode_of(const btp_image *palm)
{
    g_autofree btp_gabor_response *responses = g_new(btp_gabor_response, ORIENTATIONS);
    btp_compcode code = {0};

    btp_gabor_filter(palm, FREQUENCY, SIGMA, ORIENTATIONS, responses);
    for (int point = 0; point < SIDE * SIDE; point++) {
        const int x = point % SIDE * STEP + 1, y = point / SIDE * STEP + 1;
        int winner = 0;
        for (int i = 1; i < ORIENTATIONS; i++)
            if (responses[i].real[x][y] < responses[winner].real[x][y])
                winner = i;
        for (int i = 0; i < BTP_COMPCODE_PLANES; i++)
            btp_bits_flip_if(&code.plane[i], point,
                             winner > i && winner <= i + BTP_COMPCODE_PLANES);
    }
    return code;
}

static btp_compcode shifted(const btp_compcode *code, int right, int down, btp_bits *overlap)
{
    btp_compcode moved = {0};

    *overlap = (btp_bits){0};
    for (int y = MAX(down, 0); y < SIDE + MIN(down, 0); y++)
        for (int x = MAX(right, 0); x < SIDE + MIN(right, 0); x++) {
            btp_bits_flip_if(overlap, y * SIDE + x, true);
            for (int i = 0; i < BTP_COMPCODE_PLANES; i++)
                btp_bits_flip_if(&moved.plane[i], y * SIDE + x,
                                 btp_bits_get(&code->plane[i], (y - down) * SIDE + x - right));
        }
    return moved;
}

BTP_VECTORISED
static int differences(const btp_compcode *a, const btp_compcode *b, const btp_bits *overlap)
{
    int count = 0;

    for (int i = 0; i < BTP_COMPCODE_PLANES; i++)
        for (int limb = 0; limb < BTP_BITS_LIMBS; limb++)
            count += __builtin_popcountll((a->plane[i].limb[limb] ^ b->plane[i].limb[limb]) &
                                          overlap->limb[limb]);
    return count;
}

void btp_compcode_distances(const btp_compcode *code, const btp_compcode *others, int count,
                            float *distances)
{
    for (int i = 0; i < count; i++)
        distances[i] = 1;
    for (int down = -REACH; down <= REACH; down++)
        for (int right = -REACH; right <= REACH; right++) {
            btp_bits overlap;
            const btp_compcode moved = shifted(code, right, down, &overlap);
            const int compared = BTP_COMPCODE_PLANES * (SIDE - ABS(right)) * (SIDE - ABS(down));
            for (int i = 0; i < count; i++) {
                const float distance =
                    (float)differences(&moved, &others[i], &overlap) / (float)compared;
                distances[i] = MIN(distances[i], distance);
            }
        }
}
