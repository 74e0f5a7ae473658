#include "eval/rank_paper/mcc.h"

#include <math.h>
#include <stdbool.h>

#include "base/vector.h"

enum {
    RADIUS = 70,
    SIDE = 16,
    SECTIONS = 6,
    CELLS = 208, /* of the 16 × 16, those whose centres lie within the radius */
    HULL_MARGIN = 50,
    HULL_DIRECTIONS = 32,
    MIN_NEIGHBOURS = 2,
    MIN_PAIRS = 4,
    MAX_PAIRS = 12,
};

#define SPATIAL_SIGMA (28.0 / 3)
#define ANGULAR_SIGMA (2 * G_PI / 9)
#define MIN_VALID_CELLS (0.75 * CELLS)
#define MIN_SHARED_CELLS (0.6 * CELLS)
#define MAX_ROTATION (G_PI / 2)

G_STATIC_ASSERT(CELLS % BTP_LANES == 0);

/* An invalid cell is zero throughout, so plain dot products cover just the cells valid in both. */
typedef struct {
    float value[SECTIONS * CELLS];
    float energy[CELLS];
    float valid[CELLS];
    double angle;
} cylinder;

struct btp_mcc {
    int count;
    cylinder cylinders[];
};

/* The enlarged convex hull, as how far it reaches in each of a fan of directions. */
typedef struct {
    double x[HULL_DIRECTIONS];
    double y[HULL_DIRECTIONS];
    double reach[HULL_DIRECTIONS];
} hull;

static hull hull_of(const GArray *minutiae)
{
    hull outline;

    for (int d = 0; d < HULL_DIRECTIONS; d++) {
        outline.x[d] = cos(2 * G_PI * d / HULL_DIRECTIONS);
        outline.y[d] = sin(2 * G_PI * d / HULL_DIRECTIONS);
        outline.reach[d] = -INFINITY;
        for (guint i = 0; i < minutiae->len; i++) {
            btp_minutia m = g_array_index(minutiae, btp_minutia, i);
            outline.reach[d] =
                fmax(outline.reach[d], m.x * outline.x[d] + m.y * outline.y[d] + HULL_MARGIN);
        }
    }
    return outline;
}

static bool inside(const hull *outline, double x, double y)
{
    for (int d = 0; d < HULL_DIRECTIONS; d++)
        if (x * outline->x[d] + y * outline->y[d] > outline->reach[d])
            return false;
    return true;
}

static double sigmoid(double value, double middle, double slope)
{
    return 1 / (1 + exp(-slope * (value - middle)));
}

typedef struct {
    double x;
    double y;
    double in_section[SECTIONS];
} neighbour;

static GArray *neighbours_of(const GArray *minutiae, guint index)
{
    const double height = 2 * G_PI / SECTIONS;
    btp_minutia centre = g_array_index(minutiae, btp_minutia, index);
    GArray *neighbours = g_array_new(false, false, sizeof(neighbour));

    for (guint i = 0; i < minutiae->len; i++) {
        btp_minutia m = g_array_index(minutiae, btp_minutia, i);
        neighbour near = {.x = m.x, .y = m.y};

        if (i == index || hypotf(m.x - centre.x, m.y - centre.y) > RADIUS + 3 * SPATIAL_SIGMA)
            continue;
        for (int s = 0; s < SECTIONS; s++) {
            double off = remainder((s + 0.5) * height - G_PI - (centre.angle - m.angle), 2 * G_PI);
            near.in_section[s] = (erf((off + height / 2) / (ANGULAR_SIGMA * G_SQRT2)) -
                                  erf((off - height / 2) / (ANGULAR_SIGMA * G_SQRT2))) /
                                 2;
        }
        g_array_append_val(neighbours, near);
    }
    return neighbours;
}

static void fill_cell(cylinder *made, int cell, double x, double y, const GArray *neighbours)
{
    double sums[SECTIONS] = {0};

    for (guint i = 0; i < neighbours->len; i++) {
        const neighbour *near = &g_array_index(neighbours, neighbour, i);
        double squared = (pow(near->x - x, 2) + pow(near->y - y, 2)) / pow(SPATIAL_SIGMA, 2);

        if (squared > 3 * 3)
            continue;
        double weight = exp(-squared / 2) / (SPATIAL_SIGMA * sqrt(2 * G_PI));
        for (int s = 0; s < SECTIONS; s++)
            sums[s] += weight * near->in_section[s];
    }
    made->valid[cell] = 1;
    for (int s = 0; s < SECTIONS; s++) {
        float value = (float)sigmoid(sums[s], 0.01, 400);
        made->value[s * CELLS + cell] = value;
        made->energy[cell] += value * value;
    }
}

static bool make_cylinder(cylinder *made, const GArray *minutiae, guint index, const hull *outline)
{
    g_autoptr(GArray) neighbours = neighbours_of(minutiae, index);
    btp_minutia centre = g_array_index(minutiae, btp_minutia, index);
    int cell = 0, valid = 0;

    *made = (cylinder){.angle = centre.angle};
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            double u = (column - (SIDE - 1) / 2.0) * 2 * RADIUS / SIDE;
            double v = (row - (SIDE - 1) / 2.0) * 2 * RADIUS / SIDE;
            double x = centre.x + u * cos(made->angle) - v * sin(made->angle);
            double y = centre.y + u * sin(made->angle) + v * cos(made->angle);

            if (u * u + v * v > RADIUS * RADIUS)
                continue;
            if (inside(outline, x, y)) {
                fill_cell(made, cell, x, y, neighbours);
                valid++;
            }
            cell++;
        }
    return valid >= MIN_VALID_CELLS && neighbours->len >= MIN_NEIGHBOURS;
}

btp_mcc *btp_mcc_new(const GArray *minutiae)
{
    btp_mcc *mcc = g_malloc0(sizeof *mcc + minutiae->len * sizeof(cylinder));
    hull outline = hull_of(minutiae);

    for (guint i = 0; i < minutiae->len; i++)
        mcc->count += make_cylinder(&mcc->cylinders[mcc->count], minutiae, i, &outline);
    return mcc;
}

void btp_mcc_free(btp_mcc *mcc)
{
    g_free(mcc);
}

BTP_VECTORISED static double cylinder_similarity(const cylinder *a, const cylinder *b)
{
    float shared[BTP_LANES] = {0}, aa[BTP_LANES] = {0}, bb[BTP_LANES] = {0}, ab[BTP_LANES] = {0};

    for (int at = 0; at < CELLS; at += BTP_LANES)
        for (int lane = 0; lane < BTP_LANES; lane++) {
            const float *x = a->value + at + lane;
            const float *y = b->value + at + lane;
            float product = 0;

#pragma GCC unroll 6
            for (ptrdiff_t s = 0; s < SECTIONS; s++)
                product += x[s * CELLS] * y[s * CELLS];
            ab[lane] += product;
            aa[lane] += a->energy[at + lane] * b->valid[at + lane];
            bb[lane] += b->energy[at + lane] * a->valid[at + lane];
            shared[lane] += a->valid[at + lane] * b->valid[at + lane];
        }
    for (int lane = 1; lane < BTP_LANES; lane++) {
        shared[0] += shared[lane];
        aa[0] += aa[lane];
        bb[0] += bb[lane];
        ab[0] += ab[lane];
    }
    if (shared[0] < MIN_SHARED_CELLS)
        return 0;
    return 1 - sqrtf(MAX(0, aa[0] + bb[0] - 2 * ab[0])) / (sqrtf(aa[0]) + sqrtf(bb[0]));
}

double btp_mcc_similarity(const btp_mcc *a, const btp_mcc *b)
{
    int pairs = MIN_PAIRS +
                (int)lround(sigmoid(MIN(a->count, b->count), 20, 0.4) * (MAX_PAIRS - MIN_PAIRS));
    double best[MAX_PAIRS + 1] = {0};

    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++) {
            double turn = fabs(a->cylinders[i].angle - b->cylinders[j].angle);
            if (turn > MAX_ROTATION && fabs(turn - 2 * G_PI) > MAX_ROTATION)
                continue;

            double similarity = cylinder_similarity(&a->cylinders[i], &b->cylinders[j]);
            int place = pairs;
            for (; place > 0 && best[place - 1] < similarity; place--)
                best[place] = best[place - 1];
            best[place] = similarity;
        }

    double sum = 0;
    for (int i = 0; i < pairs; i++)
        sum += best[i];
    return sum / pairs;
}
