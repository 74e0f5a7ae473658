#include "features/patch.h"

#include <string.h>

#include "base/secret.h"

/* Positions are fixed-point. Ridges of unit spread map to 44 of the 256 levels. */
enum {
    FRACTION_BITS = 12,
    ONE = 1 << FRACTION_BITS,
    BLANK = 128,
    LEVELS_PER_UNIT = 44
};

/* Each word holds a pixel with its three neighbours to the right and below: one load a sample. */
struct btp_patch_source {
    const btp_field *field;
    int width;
    int height;
    uint32_t quad[];
};

BTP_VECTORISED static void fill_quads(btp_patch_source *source, const btp_plane *ridges)
{
    int width = source->width, size = width * source->height;
    btp_autosecret uint8_t *levels = btp_secret_new((size_t)size + (size_t)width + 1, 1);

    memset(levels, BLANK, (size_t)size + (size_t)width + 1);
    for (int y = 0; y < ridges->height; y++) {
        const float *row = btp_plane_row(ridges, y);
        uint8_t *out = levels + (ptrdiff_t)(y + 1) * width + 1;

        for (int x = 0; x < width - 2; x++) {
            int level = (int)(row[x] * LEVELS_PER_UNIT + (BLANK + 0.5F));

            out[x] = (uint8_t)CLAMP(level, 1, 254);
        }
    }
    for (int i = 0; i < size; i++)
        source->quad[i] = levels[i] | (uint32_t)levels[i + 1] << 8 |
                          (uint32_t)levels[i + width] << 16 | (uint32_t)levels[i + width + 1] << 24;
}

btp_patch_source *btp_patch_source_new(const btp_field *field)
{
    /* A blank border stands for all that lies beyond the scan. */
    int width = field->ridges->width + 2, height = field->ridges->height + 2;
    btp_patch_source *source =
        btp_secret_new(1, sizeof *source + (size_t)width * (size_t)height * sizeof(uint32_t));

    source->field = field;
    source->width = width;
    source->height = height;
    fill_quads(source, field->ridges);
    return source;
}

void btp_patch_source_free(btp_patch_source *source)
{
    btp_secret_free(source);
}

/* Each lane's centre, and half a pixel's step along the patch's x axis. */
typedef struct {
    int x[BTP_LANES], y[BTP_LANES], step_x[BTP_LANES], step_y[BTP_LANES];
} patch_frames;

enum {
    PATCH_SIDE = 2 * BTP_PATCH_WORDS
};

/* Locating, fetching and blending are apart so that the first and last become vector code. */
BTP_VECTORISED static void cut_row(const btp_patch_source *source, const patch_frames *frames,
                                   int row, uint32_t words[restrict][BTP_LANES])
{
    enum {
        SAMPLES = PATCH_SIDE * BTP_LANES
    };
    int width = source->width, right = (width - 1) * ONE, bottom = (source->height - 1) * ONE;
    int v = 2 * row - (PATCH_SIDE - 1);
    uint32_t quads[SAMPLES], across[SAMPLES], down[SAMPLES];

    for (int column = 0; column < PATCH_SIDE; column++)
        for (int lane = 0; lane < BTP_LANES; lane++) {
            int u = 2 * column - (PATCH_SIDE - 1), i = column * BTP_LANES + lane;
            int x = frames->x[lane] + u * frames->step_x[lane] - v * frames->step_y[lane];
            int y = frames->y[lane] + u * frames->step_y[lane] + v * frames->step_x[lane];

            x = MIN(MAX(x, 0), right);
            y = MIN(MAX(y, 0), bottom);
            quads[i] = (uint32_t)((y >> FRACTION_BITS) * width + (x >> FRACTION_BITS));
            across[i] = (uint32_t)x >> (FRACTION_BITS - 8) & 255;
            down[i] = (uint32_t)y >> (FRACTION_BITS - 8) & 255;
        }
    for (int i = 0; i < SAMPLES; i++)
        quads[i] = source->quad[quads[i]];
    for (int column = 0; column < PATCH_SIDE; column++)
        for (int lane = 0; lane < BTP_LANES; lane++) {
            int i = column * BTP_LANES + lane;
            /* The upper and lower pairs are blended at once, in the two halves of a word. */
            uint32_t pairs =
                (quads[i] & 0xff00ff) * (256 - across[i]) + (quads[i] >> 8 & 0xff00ff) * across[i];
            uint32_t level = (pairs & 0xffff) * (256 - down[i]) + (pairs >> 16) * down[i];

            words[column / 2][lane] |= (level + (1 << 16)) >> 17 << (row % 2 * 16 + column % 2 * 8);
        }
}

void btp_patch_cut(const btp_patch_source *source, const btp_point *anchors, int count,
                   btp_patch_batch *batch)
{
    patch_frames frames;

    for (int lane = 0; lane < BTP_LANES; lane++) {
        btp_point anchor = anchors[MIN(lane, count - 1)];
        btp_point normal = btp_field_normal(source->field, anchor);

        frames.x[lane] = (int)((anchor.x + 1) * ONE);
        frames.y[lane] = (int)((anchor.y + 1) * ONE);
        frames.step_x[lane] = (int)(normal.x * ONE / 2);
        frames.step_y[lane] = (int)(normal.y * ONE / 2);
    }
    memset(batch, 0, sizeof *batch);
    for (int row = 0; row < PATCH_SIDE; row++)
        cut_row(source, &frames, row, batch->word + (ptrdiff_t)(row / 2) * BTP_PATCH_WORDS);
}
