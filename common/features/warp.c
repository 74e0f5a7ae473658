#include "features/warp.h"

#include <math.h>

#include "base/secret.h"
#include "base/vector.h"

/* How far, in pixels, a stretch carries along the skin. */
static const float REACH = 26;
/* The trust that holds a point to the rigid motion when no tie is near. */
static const float STIFFNESS = 0.05F;

btp_motion btp_motion_fit(const btp_tie *ties, int count)
{
    btp_point from = {0}, to = {0};
    float trust = 1e-12F, along = 1e-12F, across = 0;

    for (int i = 0; i < count; i++) {
        trust += ties[i].trust;
        from.x += ties[i].trust * ties[i].from.x;
        from.y += ties[i].trust * ties[i].from.y;
        to.x += ties[i].trust * ties[i].to.x;
        to.y += ties[i].trust * ties[i].to.y;
    }
    from = (btp_point){from.x / trust, from.y / trust};
    to = (btp_point){to.x / trust, to.y / trust};
    for (int i = 0; i < count; i++) {
        btp_point a = {ties[i].from.x - from.x, ties[i].from.y - from.y};
        btp_point b = {ties[i].to.x - to.x, ties[i].to.y - to.y};

        along += ties[i].trust * (a.x * b.x + a.y * b.y);
        across += ties[i].trust * (a.x * b.y - a.y * b.x);
    }

    float length = sqrtf(along * along + across * across) + 1e-30F;
    btp_motion motion = {.cos = along / length, .sin = across / length};
    btp_point turned = btp_motion_apply(&motion, from);

    motion.shift = (btp_point){to.x - turned.x, to.y - turned.y};
    return motion;
}

BTP_VECTORISED static void warp_batch(const btp_motion *motion, const btp_tie *ties, int tie_count,
                                      const btp_point *points, int count, btp_point *carried)
{
    float x[BTP_LANES] = {0}, y[BTP_LANES] = {0};
    float pull_x[BTP_LANES] = {0}, pull_y[BTP_LANES] = {0}, total[BTP_LANES] = {0};
    float falloff = 1 / (REACH * REACH);

    for (int lane = 0; lane < count; lane++) {
        x[lane] = points[lane].x;
        y[lane] = points[lane].y;
    }
    for (const btp_tie *tie = ties; tie < ties + tie_count; tie++) {
        btp_point rigid = btp_motion_apply(motion, tie->from);
        btp_point left = {tie->to.x - rigid.x, tie->to.y - rigid.y};

#pragma GCC unroll 1
        for (int lane = 0; lane < BTP_LANES; lane++) {
            float far =
                1 + btp_distance_squared((btp_point){x[lane], y[lane]}, tie->from) * falloff;
            float weight = tie->trust / (far * far * far * far);

            pull_x[lane] += weight * left.x;
            pull_y[lane] += weight * left.y;
            total[lane] += weight;
        }
    }
    for (int lane = 0; lane < count; lane++) {
        btp_point rigid = btp_motion_apply(motion, points[lane]);

        carried[lane] = (btp_point){rigid.x + pull_x[lane] / (total[lane] + STIFFNESS),
                                    rigid.y + pull_y[lane] / (total[lane] + STIFFNESS)};
    }
}

void btp_warp(const btp_tie *ties, int tie_count, const btp_point *points, int count,
              btp_point *carried)
{
    btp_motion motion = btp_motion_fit(ties, tie_count);

    for (int first = 0; first < count; first += BTP_LANES)
        warp_batch(&motion, ties, tie_count, points + first, MIN(BTP_LANES, count - first),
                   carried + first);
}
