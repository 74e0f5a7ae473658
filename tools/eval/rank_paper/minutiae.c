/* libfprint gives NBIS's positions but neither angles nor quality, so those are measured here. */
#include "eval/rank_paper/minutiae.h"

#include <math.h>
#include <stdbool.h>

#include "eval/rank_paper/nbis.h"

enum {
    REACH = 12,
    SIDE = 2 * REACH + 1,
    /* Ridges must go on this far round a minutia, or it is where the print ends. */
    SURROUND = 14,
    SURROUND_WINDOWS = 8,
    SURROUND_REACH = 5,
};

#define MIN_COHERENCE 0.3F
#define MIN_SURROUND_ENERGY 0.15F

typedef struct {
    float orientation; /* of the ridges, up to half a turn */
    float coherence;   /* 1 for straight lines, 0 for noise */
    float energy;      /* the mean squared gradient */
} ridge_flow;

static float grey(const btp_image *image, int x, int y)
{
    return image
        ->pixels[CLAMP(y, 0, image->height - 1) * image->width + CLAMP(x, 0, image->width - 1)];
}

static ridge_flow flow_at(const btp_image *image, int centre_x, int centre_y, int reach)
{
    float xx = 0, yy = 0, xy = 0;

    for (int y = centre_y - reach; y <= centre_y + reach; y++)
        for (int x = centre_x - reach; x <= centre_x + reach; x++) {
            float gx = 0, gy = 0;
            for (int i = -1; i <= 1; i++) {
                gx += grey(image, x + 1, y + i) - grey(image, x - 1, y + i);
                gy += grey(image, x + i, y + 1) - grey(image, x + i, y - 1);
            }
            xx += gx * gx;
            yy += gy * gy;
            xy += gx * gy;
        }
    return (ridge_flow){
        .orientation = (atan2f(2 * xy, xx - yy) + (float)G_PI) / 2,
        .coherence = hypotf(2 * xy, xx - yy) / (xx + yy + 1),
        .energy = (xx + yy) / (float)((2 * reach + 1) * (2 * reach + 1)),
    };
}

static bool amid_ridges(const btp_image *image, int x, int y, ridge_flow centre)
{
    for (int i = 0; i < SURROUND_WINDOWS; i++) {
        double angle = 2 * G_PI * i / SURROUND_WINDOWS;
        ridge_flow near = flow_at(image, x + (int)lround(SURROUND * cos(angle)),
                                  y + (int)lround(SURROUND * sin(angle)), SURROUND_REACH);
        if (near.energy < MIN_SURROUND_ENERGY * centre.energy)
            return false;
    }
    return centre.coherence >= MIN_COHERENCE;
}

/*
 * NBIS puts a minutia on the tip of a ridge, or of the valley inside a fork. That line's nearby
 * pixels lie to one side of it, which settles the half turn that the orientation leaves open.
 */
static float direction(const btp_image *binary, int x, int y, float orientation)
{
    bool seen[SIDE][SIDE] = {{false}};
    int queue[SIDE * SIDE][2] = {{0, 0}};
    int queued = 1;
    float along = 0;

    seen[REACH][REACH] = true;
    for (int next = 0; next < queued; next++) {
        along += (float)queue[next][0] * cosf(orientation);
        along += (float)queue[next][1] * sinf(orientation);
        for (int step = 0; step < 4; step++) {
            int dx = queue[next][0] + (step == 0) - (step == 1);
            int dy = queue[next][1] + (step == 2) - (step == 3);

            if (dx * dx + dy * dy > REACH * REACH || seen[dy + REACH][dx + REACH] ||
                grey(binary, x + dx, y + dy) != grey(binary, x, y))
                continue;
            seen[dy + REACH][dx + REACH] = true;
            queue[queued][0] = dx;
            queue[queued++][1] = dy;
        }
    }
    return along >= 0 ? orientation : orientation + (float)G_PI;
}

GArray *btp_minutiae_find(const btp_image *image)
{
    GArray *minutiae = g_array_new(false, false, sizeof(btp_minutia));
    g_autoptr(FpImage) scan = btp_nbis_detect(image);
    if (!scan)
        return minutiae;

    const GPtrArray *found = fp_image_get_minutiae(scan);
    btp_image binary = {image->width, image->height, fp_image_get_binarized(scan, NULL)};
    for (guint i = 0; i < found->len; i++) {
        int x = 0, y = 0;
        fp_minutia_get_coords(found->pdata[i], &x, &y);
        ridge_flow flow = flow_at(image, x, y, REACH);

        if (amid_ridges(image, x, y, flow)) {
            btp_minutia minutia = {(float)x, (float)y, direction(&binary, x, y, flow.orientation)};
            g_array_append_val(minutiae, minutia);
        }
    }
    return minutiae;
}
