#include "features/evidence.h"

#include <math.h>

/* In pixels. The overlap starts at one such unit, so that a lone anchor cannot score highly. */
static const float UNIT_AREA = 100;

/*
 * An anchor that does not match counts for nothing, not against: it may lie on a crease or a smear.
 * Chance agreement grows with the root of the overlap, so the sum is divided by that.
 */
float btp_evidence(const btp_evidence_constants *rule, const btp_clue *clues, int count)
{
    float sum = 0, overlap = 1;

    for (const btp_clue *clue = clues; clue < clues + count; clue++) {
        float excess = -rule->neutral;

        for (int i = 0; i < BTP_CLUES; i++)
            excess += rule->slope[i] * clue->value[i];
        if (excess > 0)
            sum += clue->area / UNIT_AREA * excess * (1 + rule->curve * excess);
        overlap += clue->area / UNIT_AREA;
    }

    float root = sqrtf(overlap);

    return 10 * (sum / root + rule->mean_share * sum / overlap + rule->area_bonus * root);
}
