#include "protect/key_open.h"

#include <sodium.h>
#include <string.h>

#include "base/secret.h"
#include "base/vector.h"
#include "features/grid.h"
#include "features/tune.h"

/* Each hint gives an anchor 0 to 7 points, so strangers average 56 of 112. */
#define LEAST_POINTS ((int)TUNE(KPOINTS, 92))
/* A lock is decoded for this many anchors at most, which bounds the time of any touch. */
#define TRIES ((int)TUNE(KTRIES, 3))
#define MAX_TRIES 16
/* Motions are guessed from every pair among this many openings. */
#define MOTION_SAMPLES ((int)TUNE(KSAMPLES, 20))
/* How far, in pixels, stretched skin may land from where a rigid motion puts it. */
#define SLACK TUNE(KSLACK, 7)

typedef struct {
    int points;
    int anchor;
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
                     contender best[MAX_TRIES + 1])
{
    uint8_t points[BTP_KEY_BATCH];
    int count = 0;

    for (int first = 0; first < probe->count; first += BTP_KEY_BATCH) {
        if (score_batch(cell->hints, probe->intervals + first, (size_t)probe->stride, points) <
            LEAST_POINTS)
            continue;
        for (int lane = 0; lane < MIN(BTP_KEY_BATCH, probe->count - first); lane++) {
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
    contender best[MAX_TRIES + 1];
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
        btp_droba_read_bits(work.list, BTP_KEY_N, probe->intervals + best[i].anchor,
                            (size_t)probe->stride, &work.string);
        opened = btp_lock_open(template->code, &cell->lock, &work.string, work.secret);
        if (opened) {
            opening->tie =
                (btp_tie){probe->anchors[best[i].anchor], btp_grid_centre(cell->place), 1};
            opening->share = cell->share;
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

static bool follows(const btp_motion *motion, const btp_tie *tie)
{
    return btp_distance_squared(btp_motion_apply(motion, tie->from), tie->to) <= SLACK * SLACK;
}

static int spots_following(const btp_motion *motion, const btp_key_opening *openings, int count)
{
    bool counted[BTP_MAX_SHARES + 1] = {false};
    int spots = 0;

    for (const btp_key_opening *opening = openings; opening < openings + count; opening++)
        if (follows(motion, &opening->tie)) {
            spots += !counted[opening->share.number];
            counted[opening->share.number] = true;
        }
    return spots;
}

/* Returns the most spots that one motion of the finger explains, and that motion. */
static int best_motion(const btp_key_opening *openings, int count, btp_motion *best)
{
    const int samples = MIN(count, MOTION_SAMPLES);
    int most = 0;

    for (int b = 0; b < samples; b++)
        for (int a = 0; a <= b; a++) {
            const btp_tie pair[] = {openings[a * count / samples].tie,
                                    openings[b * count / samples].tie};
            const btp_motion motion = btp_motion_fit(pair, 2);
            const int spots = spots_following(&motion, openings, count);

            if (spots > most) {
                most = spots;
                *best = motion;
            }
        }
    return most;
}

bool btp_key_compare(const btp_key_template *template, const btp_key_probe *probe, float *score,
                     uint8_t key[BTP_KEY_SIZE])
{
    btp_autosecret btp_key_opening *openings =
        btp_secret_new((size_t) template->count, sizeof *openings);
    btp_motion motion = {0};
    int opened = 0, kept = 0;

    for (int i = 0; i < template->count; i++)
        opened += btp_key_open_cell(template, &template->cells[i], probe, &openings[opened]);

    /* Strangers open a lock here and there. Only shares that lie as on one finger are used. */
    *score = (float)best_motion(openings, opened, &motion);
    for (int i = 0; i < opened; i++)
        if (follows(&motion, &openings[i].tie))
            openings[kept++] = openings[i];
    return btp_key_release(template, openings, kept, key);
}
