#include "eval/protection/link.h"

#include <math.h>

#include "base/vector.h"

enum {
    SAMPLED_CELLS = 32,
    SEARCHED_CELLS = 256,
    RINGS = 4,
    SHIFTS = 32, /* in each direction, in cells */
    SIDE = BTP_GRID_SIDE + SHIFTS,
    TURNS = 4, /* each way */
    OVERLAID_CELLS = 128,
};

#define TURN_STEP 0.15F

/* Centred on the cells' centroid, and with a sum of squares of one. */
struct btp_link_map {
    int channels;
    int count;
    struct {
        int x;
        int y;
    } cells[BTP_MOSAIC_MAX_CELLS];
    float value[RINGS][SIDE][SIDE];
};

double btp_link_records(GBytes *a, GBytes *b)
{
    size_t size_a = 0, size_b = 0;
    const uint8_t *x = g_bytes_get_data(a, &size_a);
    const uint8_t *y = g_bytes_get_data(b, &size_b);
    size_t shared = MIN(size_a, size_b);

    return 8.0 * ((double)shared - (double)(MAX(size_a, size_b) - shared)) -
           btp_differing_bits(x, y, shared);
}

double btp_link_codes(const btp_exposed *a, const btp_exposed *b)
{
    double total = 0;

    for (int i = 0; i < SAMPLED_CELLS; i++) {
        float best = 0;
        for (int j = 0; j < SEARCHED_CELLS; j++) {
            float likeness = btp_exposed_likeness(a, i * a->grid.count / SAMPLED_CELLS, b,
                                                  j * b->grid.count / SEARCHED_CELLS);
            best = MAX(best, likeness);
        }
        total += best;
    }
    return total / SAMPLED_CELLS;
}

double btp_link_traits(const btp_exposed *a, const btp_exposed *b)
{
    return -abs(a->header.reader.scale - b->header.reader.scale) -
           abs(a->header.reader.contrast - b->header.reader.contrast);
}

static btp_link_map *blank_map(const btp_grid *grid, int channels)
{
    btp_link_map *map = g_new0(btp_link_map, 1);
    int sum_x = 0, sum_y = 0;

    map->channels = channels;
    map->count = grid->count;
    for (int i = 0; i < grid->count; i++) {
        sum_x += grid->place[i] % BTP_GRID_SIDE;
        sum_y += grid->place[i] / BTP_GRID_SIDE;
    }
    for (int i = 0; i < grid->count; i++) {
        int x = grid->place[i] % BTP_GRID_SIDE - sum_x / grid->count + SIDE / 2;
        int y = grid->place[i] / BTP_GRID_SIDE - sum_y / grid->count + SIDE / 2;
        map->cells[i].x = CLAMP(x, 0, SIDE - 1);
        map->cells[i].y = CLAMP(y, 0, SIDE - 1);
    }
    return map;
}

static float *value_of(btp_link_map *map, int channel, int cell)
{
    return &map->value[channel][map->cells[cell].y][map->cells[cell].x];
}

btp_link_map *btp_link_outline(const btp_exposed *exposed)
{
    btp_link_map *map = blank_map(&exposed->grid, 1);

    for (int cell = 0; cell < map->count; cell++)
        *value_of(map, 0, cell) = 1 / sqrtf((float)map->count);
    return map;
}

/* A cell with no value counts as average. */
static void standardise(btp_link_map *map, int channel)
{
    float sum = 0, known = 0, squares = 1e-12F;

    for (int cell = 0; cell < map->count; cell++) {
        float value = *value_of(map, channel, cell);
        sum += isnan(value) ? 0 : value;
        known += isnan(value) ? 0 : 1;
    }
    for (int cell = 0; cell < map->count; cell++) {
        float *value = value_of(map, channel, cell);
        *value = isnan(*value) ? 0 : *value - sum / known;
        squares += *value * *value;
    }
    for (int cell = 0; cell < map->count; cell++)
        *value_of(map, channel, cell) /= sqrtf(squares * (float)map->channels);
}

btp_link_map *btp_link_pattern(const btp_exposed *exposed)
{
    static const int squared_radius[RINGS] = {2, 10, 40, G_MAXINT};
    btp_link_map *map = blank_map(&exposed->grid, RINGS);

    for (int cell = 0; cell < map->count; cell++) {
        float sum[RINGS] = {0}, members[RINGS] = {0};

        for (int other = 0; other < map->count; other++) {
            int dx = map->cells[cell].x - map->cells[other].x;
            int dy = map->cells[cell].y - map->cells[other].y;
            int ring = 0;

            while (dx * dx + dy * dy > squared_radius[ring])
                ring++;
            if (other != cell) {
                sum[ring] += btp_exposed_likeness(exposed, cell, exposed, other);
                members[ring]++;
            }
        }
        for (int ring = 0; ring < RINGS; ring++)
            *value_of(map, ring, cell) = members[ring] > 0 ? sum[ring] / members[ring] : NAN;
    }
    for (int ring = 0; ring < RINGS; ring++)
        standardise(map, ring);
    return map;
}

BTP_VECTORISED static void add_shifts(float sums[restrict SHIFTS][SHIFTS],
                                      const float (*value)[SIDE], int left, float weight)
{
    for (int y = 0; y < SHIFTS; y++)
        for (int x = 0; x < SHIFTS; x++)
            sums[y][x] += weight * value[y][left + x];
}

double btp_link_overlay(const btp_link_map *a, const btp_link_map *b)
{
    int count = MIN(b->count, OVERLAID_CELLS);
    float best = 0;

    for (int turn = -TURNS; turn <= TURNS; turn++) {
        float cosine = cosf(TURN_STEP * (float)turn), sine = sinf(TURN_STEP * (float)turn);
        float sums[SHIFTS][SHIFTS] = {{0}};

        for (int i = 0; i < count; i++) {
            int x = b->cells[i * b->count / count].x, y = b->cells[i * b->count / count].y;
            float u = (float)x - SIDE / 2.0F, v = (float)y - SIDE / 2.0F;
            int left = (int)lroundf(cosine * u - sine * v) + (SIDE - SHIFTS) / 2;
            int top = (int)lroundf(sine * u + cosine * v) + (SIDE - SHIFTS) / 2;

            if (MIN(left, top) < 0 || MAX(left, top) > SIDE - SHIFTS)
                continue;
            for (int channel = 0; channel < b->channels; channel++)
                add_shifts(sums, a->value[channel] + top, left, b->value[channel][y][x]);
        }
        for (int at = 0; at < SHIFTS * SHIFTS; at++)
            best = MAX(best, sums[at / SHIFTS][at % SHIFTS]);
    }
    return best * (float)b->count / (float)count;
}
