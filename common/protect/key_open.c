#include "protect/key_open.h"

#include <sodium.h>
#include <string.h>

#include "base/secret.h"
#include "base/vector.h"

/* Each hint gives an anchor 0 to 7 points, so strangers average 56 of 112. */
#define LEAST_POINTS 103
/* A lock is decoded for this many anchors at most, which bounds the time of any touch. */
#define TRIES 2

typedef struct {
    int points;
    int lane;
} contender;

/* Scores one batch of anchors on the hints, and returns its best score. */
BTP_VECTORISED static int score_batch(const uint16_t *hints, const uint8_t *intervals,
                                      size_t stride, uint8_t *restrict points)
{
    uint8_t best = 0;

    memset(points, 0, BTP_KEY_BATCH);
    for (int hint = 0; hint < BTP_KEY_HINTS; hint++) {
        const uint8_t *row = intervals + hints[hint] / 2 * stride;
        const uint8_t mirror = hints[hint] % 2 * 7;
        for (int lane = 0; lane < BTP_KEY_BATCH; lane++)
            points[lane] += row[lane] ^ mirror;
    }
    for (int lane = 0; lane < BTP_KEY_BATCH; lane++)
        best = MAX(best, points[lane]);
    return best;
}

/* The anchors that are worth decoding, best first. */
static int prefilter(const btp_key_cell *cell, const btp_key_probe *probe,
                     contender best[TRIES + 1])
{
    uint8_t points[BTP_KEY_BATCH];
    int count = 0;

    for (int first = 0; first < probe->lanes; first += BTP_KEY_BATCH) {
        if (score_batch(cell->hints, probe->intervals + first, (size_t)probe->stride, points) <
            LEAST_POINTS)
            continue;
        for (int lane = 0; lane < MIN(BTP_KEY_BATCH, probe->lanes - first); lane++) {
            if (points[lane] < LEAST_POINTS)
                continue;
            int at = count;
            for (; at > 0 && best[at - 1].points < points[lane]; at--)
                best[at] = best[at - 1];
            best[at] = (contender){points[lane], first + lane};
            count = MIN(count + 1, TRIES);
        }
    }
    return count;
}

bool btp_key_open_cell(const btp_key_template *template, const btp_key_cell *cell,
                       const btp_key_probe *probe, btp_key_opening *opening)
{
    contender best[TRIES + 1];
    const int count = prefilter(cell, probe, best);
    struct {
        btp_droba_bit list[BTP_KEY_N];
        btp_bits string;
        uint8_t secret[BTP_LOCK_SECRET_SIZE];
    } work;
    bool opened = false;

    if (count == 0)
        return false;
    btp_key_cell_bits(template, cell, work.list);
    for (int i = 0; i < count && !opened; i++) {
        btp_droba_read_bits(work.list, BTP_KEY_N, probe->intervals + best[i].lane,
                            (size_t)probe->stride, &work.string);
        opened = btp_lock_open(template->code, &cell->lock, &work.string, work.secret);
        if (opened) {
            *opening = (btp_key_opening){cell->place, best[i].lane / 2, cell->share};
            btp_key_mask_share(&opening->share, work.secret);
        }
    }
    sodium_memzero(&work, sizeof work);
    return opened;
}

bool btp_key_release(const btp_key_template *template, const btp_key_opening *openings, int count,
                     uint8_t key[BTP_KEY_SIZE])
{
    btp_autosecret btp_share *shares = btp_secret_new((size_t) template->threshold, sizeof *shares);
    bool taken[BTP_MAX_SHARES + 1] = {false};
    uint8_t hash[BTP_KEY_SIZE];
    int found = 0;

    for (int i = 0; i < count && found < template->threshold; i++)
        if (!taken[openings[i].share.number]) {
            taken[openings[i].share.number] = true;
            shares[found++] = openings[i].share;
        }
    btp_share_join(shares, found, key);
    btp_key_hash(template, key, hash);
    if (sodium_memcmp(hash, template->key_hash, sizeof hash) == 0)
        return true;
    sodium_memzero(key, BTP_KEY_SIZE);
    return false;
}
