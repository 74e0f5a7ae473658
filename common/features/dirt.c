#include "features/dirt.h"

#include <math.h>

#include "base/vector.h"

/* In blocks. Ridges can agree by chance over a smaller window. */
enum {
    WINDOW_RADIUS = 4,
    MARGIN_RADIUS = 3
};

static const float STUCK_LIKENESS = 0.85F;
static const float UNMOVED_LIKENESS = 0.5F;
static const float UNMOVED_SHARE = 0.8F;
/* Blank glass is alike everywhere, but has nothing to erase. */
static const float BLANK_POWER = 0.02F;

BTP_VECTORISED static btp_plane *local_product(const btp_plane *frame, const btp_plane *a,
                                               const btp_plane *b)
{
    g_autoptr(btp_plane) blocks = btp_plane_new(frame->width, frame->height);
    int columns = MIN(frame->width, MIN(a->width, b->width) / BTP_BLOCK);
    int rows = MIN(frame->height * BTP_BLOCK, MIN(a->height, b->height));

    for (int y = 0; y < rows; y++) {
        const float *first = btp_plane_row(a, y), *second = btp_plane_row(b, y);
        float *restrict out = btp_plane_row(blocks, y / BTP_BLOCK);

        for (int block = 0; block < columns; block++)
            for (int x = block * BTP_BLOCK; x < (block + 1) * BTP_BLOCK; x++)
                out[block] += first[x] * second[x] / (BTP_BLOCK * BTP_BLOCK);
    }
    return btp_plane_blur(blocks, WINDOW_RADIUS);
}

btp_plane *btp_dirt_likeness(const btp_field *a, const btp_field *b)
{
    btp_plane *likeness = local_product(a->area, a->ridges, b->ridges);
    g_autoptr(btp_plane) first = local_product(a->area, a->ridges, a->ridges);
    g_autoptr(btp_plane) second = local_product(a->area, b->ridges, b->ridges);

    for (int i = 0; i < btp_plane_size(likeness); i++)
        likeness->value[i] /= sqrtf(first->value[i] * second->value[i]) + BLANK_POWER;
    return likeness;
}

bool btp_dirt_same_spot(const btp_field *a, const btp_plane *likeness)
{
    float area = 0, unmoved = 0;

    for (int i = 0; i < btp_plane_size(likeness); i++)
        if (a->area->value[i] > 0.5F) {
            area++;
            unmoved += (float)(likeness->value[i] > UNMOVED_LIKENESS);
        }
    return unmoved > UNMOVED_SHARE * area;
}

int btp_dirt_mark(btp_plane *dirt, const btp_field *a, const btp_plane *likeness)
{
    g_autoptr(btp_plane) stuck = btp_plane_new(likeness->width, likeness->height);
    int marked = 0;

    for (int i = 0; i < btp_plane_size(stuck); i++)
        stuck->value[i] = (float)(likeness->value[i] > STUCK_LIKENESS);

    g_autoptr(btp_plane) spread = btp_plane_blur(stuck, MARGIN_RADIUS);

    for (int i = 0; i < btp_plane_size(dirt); i++)
        if (spread->value[i] > 0.03F && dirt->value[i] == 0) {
            dirt->value[i] = 1;
            marked += a->area->value[i] > 0.5F;
        }
    return marked;
}

void btp_dirt_erase(btp_field *field, const btp_plane *dirt)
{
    for (int y = 0; y < field->ridges->height; y++) {
        const float *marks = btp_plane_row(dirt, y / BTP_BLOCK);
        float *row = btp_plane_row(field->ridges, y);

        for (int x = 0; x < field->ridges->width; x++)
            row[x] *= 1 - marks[x / BTP_BLOCK];
    }
    for (int i = 0; i < btp_plane_size(dirt); i++)
        field->area->value[i] *= 1 - dirt->value[i];
}
