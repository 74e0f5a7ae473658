#include "features/plane.h"

#include <math.h>
#include <string.h>

#include "base/secret.h"
#include "base/vector.h"

btp_plane *btp_plane_new(int width, int height)
{
    btp_plane *plane =
        btp_secret_new(1, sizeof *plane + (size_t)width * (size_t)height * sizeof(float));

    plane->width = width;
    plane->height = height;
    return plane;
}

void btp_plane_free(btp_plane *plane)
{
    btp_secret_free(plane);
}

/* For each output position, the inputs under a triangle as wide as two output pixels. */
typedef struct {
    int taps;
    int *source;
    float *weight;
} shrink_filter;

static shrink_filter filter_new(int inputs, int outputs, float factor)
{
    float radius = MAX(factor, 1.0F);
    shrink_filter filter = {.taps = (int)ceilf(2 * radius)};
    size_t size = (size_t)filter.taps * (size_t)outputs;

    filter.source = g_new0(int, size);
    filter.weight = g_new0(float, size);
    for (int out = 0; out < outputs; out++) {
        float centre = ((float)out + 0.5F) * factor - 0.5F;
        int first = (int)floorf(centre - radius) + 1;
        float total = 0;

        for (int tap = 0; tap < filter.taps; tap++) {
            float weight = MAX(0, radius - fabsf((float)(first + tap) - centre));

            filter.source[tap * outputs + out] = CLAMP(first + tap, 0, inputs - 1);
            filter.weight[tap * outputs + out] = weight;
            total += weight;
        }
        for (int tap = 0; tap < filter.taps; tap++)
            filter.weight[tap * outputs + out] /= total;
    }
    return filter;
}

static void filter_clear(shrink_filter *filter)
{
    g_free(filter->source);
    g_free(filter->weight);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shrink_filter, filter_clear)

BTP_VECTORISED static void shrink_rows(const btp_image *image, shrink_filter down,
                                       shrink_filter across, float *restrict line, btp_plane *plane)
{
    int inputs = image->width, width = plane->width, height = plane->height;

    for (int y = 0; y < height; y++) {
        float *restrict out = btp_plane_row(plane, y);

        memset(line, 0, (size_t)inputs * sizeof *line);
        for (int tap = 0; tap < down.taps; tap++) {
            const uint8_t *row = image->pixels + (ptrdiff_t)down.source[tap * height + y] * inputs;
            float weight = down.weight[tap * height + y];

            for (int x = 0; x < inputs; x++)
                line[x] += weight * (float)row[x];
        }
        for (int tap = 0; tap < across.taps; tap++)
            for (int x = 0; x < width; x++)
                out[x] += across.weight[tap * width + x] * line[across.source[tap * width + x]];
    }
}

btp_plane *btp_plane_shrink(const btp_image *image, float factor, int width, int height)
{
    g_auto(shrink_filter) down = filter_new(image->height, height, factor);
    g_auto(shrink_filter) across = filter_new(image->width, width, factor);
    btp_autosecret float *line = btp_secret_new((size_t)image->width, sizeof *line);
    btp_plane *plane = btp_plane_new(width, height);

    shrink_rows(image, down, across, line, plane);
    return plane;
}

BTP_VECTORISED static void blur_rows(const btp_plane *plane, const float *kernel, int radius,
                                     float *restrict line, btp_plane *blurred)
{
    int width = plane->width;

    for (int y = 0; y < plane->height; y++) {
        float *restrict out = btp_plane_row(blurred, y);

        memset(line, 0, (size_t)width * sizeof *line);
        for (int tap = -radius; tap <= radius; tap++) {
            const float *row = btp_plane_row(plane, CLAMP(y + tap, 0, plane->height - 1));
            float weight = kernel[tap];

            for (int x = 0; x < width; x++)
                line[x] += weight * row[x];
        }
        for (int x = 1; x <= radius; x++) {
            line[-x] = line[0];
            line[width - 1 + x] = line[width - 1];
        }
        for (int tap = -radius; tap <= radius; tap++) {
            float weight = kernel[tap];

            for (int x = 0; x < width; x++)
                out[x] += weight * line[x + tap];
        }
    }
}

btp_plane *btp_plane_blur(const btp_plane *plane, int radius)
{
    size_t taps = 2 * (size_t)radius + 1;
    g_autofree float *kernel = g_new0(float, taps);
    btp_autosecret float *line = btp_secret_new((size_t)plane->width + taps, sizeof *line);
    btp_plane *blurred = btp_plane_new(plane->width, plane->height);
    float total = 0;

    for (size_t tap = 0; tap < taps; tap++) {
        float offset = ((float)tap - (float)radius) / (float)(radius + 1);

        kernel[tap] = (1 - offset * offset) * (1 - offset * offset);
        total += kernel[tap];
    }
    for (size_t tap = 0; tap < taps; tap++)
        kernel[tap] /= total;
    blur_rows(plane, kernel + radius, radius, line + radius, blurred);
    return blurred;
}

float btp_plane_at(const btp_plane *plane, btp_point point)
{
    float x = CLAMP(point.x, 0, (float)(plane->width - 1));
    float y = CLAMP(point.y, 0, (float)(plane->height - 1));
    int left = (int)x, right = MIN(left + 1, plane->width - 1);
    const float *above = btp_plane_row(plane, (int)y);
    const float *below = btp_plane_row(plane, MIN((int)y + 1, plane->height - 1));
    float across = x - (float)left, down = y - (float)(int)y;
    float top = above[left] + across * (above[right] - above[left]);
    float bottom = below[left] + across * (below[right] - below[left]);

    return top + down * (bottom - top);
}
