/* The competitive code: at each of 32 x 32 points, which of six orientations has the darkest line.
 */
#pragma once

#include "eval/palm/gabor.h"
#include "protect/bits.h"

#define BTP_COMPCODE_PLANES 3
#define BTP_COMPCODE_BITS (BTP_COMPCODE_PLANES * 32 * 32)

/* Two orientations differ in as many bits as there are steps between them. */
typedef struct {
    btp_bits plane[BTP_COMPCODE_PLANES];
} btp_compcode;

btp_compcode btp_compcode_of(const btp_image *palm);

/* For each of `others`, the least fraction of differing bits over shifts of up to two points. */
void btp_compcode_distances(const btp_compcode *code, const btp_compcode *others, int count,
                            float *distances);
