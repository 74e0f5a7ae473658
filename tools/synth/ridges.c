/*
 * Ridges grow from scattered spots under repeated Gabor filtering, as in Cappelli's SFinGe. Endings
 * and forks arise by themselves, where the flow spreads and where two fronts meet out of step.
 */
#include "synth/ridges.h"

#include "synth/flow.h"
#include "synth/portable.h"

enum {
    COLUMNS = BTP_RELIEF_COLUMNS,
    ROWS = BTP_RELIEF_ROWS,
    RADIUS = 5,
    TAPS = 2 * RADIUS + 1,
    LANES = 12, /* TAPS, padded for the vector unit */
    DIRECTIONS = 48,
    PERIODS = 8,
    ROUNDS = 12,
    SPOT_SPACING = 22,
};

typedef struct {
    float weight[TAPS][LANES];
} filter;

typedef struct {
    filter filters[DIRECTIONS * PERIODS];
    uint16_t choice[ROWS][COLUMNS];
    float padded[ROWS + TAPS][COLUMNS + LANES];
} nursery;

/* Blind to a constant, and with a gain of 1 for ridges of its own direction and period. */
static void make_filter(filter *made, float direction, float period)
{
    float window[TAPS * TAPS];
    float wave[TAPS * TAPS];
    float window_sum = 0;
    float wave_sum = 0;
    float gain = 0;

    for (int i = 0; i < TAPS * TAPS; i++) {
        int x = i % TAPS - RADIUS;
        int y = i / TAPS - RADIUS;
        float across = (float)y * btp_cosine(direction) - (float)x * btp_sine(direction);
        float fall = btp_clamp(1 - (float)(x * x + y * y) / (6.3F * 6.3F), 0, 1);

        window[i] = fall * fall;
        wave[i] = btp_cosine(across * BTP_RELIEF_PITCH / period);
        window_sum += window[i];
        wave_sum += window[i] * wave[i];
    }
    for (int i = 0; i < TAPS * TAPS; i++) {
        window[i] *= wave[i] - wave_sum / window_sum;
        gain += window[i] * wave[i];
    }
    for (int i = 0; i < TAPS * TAPS; i++)
        made->weight[i / TAPS][i % TAPS] = window[i] / gain;
}

static void choose_filters(nursery *bed, const btp_flow *flow)
{
    const float step = (BTP_FLOW_MAX_PERIOD - BTP_FLOW_MIN_PERIOD) / (PERIODS - 1);

    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int period = 0; period < PERIODS; period++)
            make_filter(&bed->filters[direction * PERIODS + period],
                        (float)direction / (2 * DIRECTIONS),
                        BTP_FLOW_MIN_PERIOD + step * (float)period);

    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            float x = ((float)column - COLUMNS / 2.0F) * BTP_RELIEF_PITCH;
            float y = ((float)row - ROWS / 2.0F) * BTP_RELIEF_PITCH;
            int direction = (int)((btp_flow_direction(flow, x, y) + 4) * 2 * DIRECTIONS + 0.5F);
            int period = (int)((btp_flow_period(flow, x, y) - BTP_FLOW_MIN_PERIOD) / step + 0.5F);

            bed->choice[row][column] = (uint16_t)(direction % DIRECTIONS * PERIODS + period);
        }
    }
}

static void sow(btp_synth_finger *finger, uint64_t *chance)
{
    for (int top = 0; top + SPOT_SPACING <= ROWS; top += SPOT_SPACING) {
        for (int left = 0; left + SPOT_SPACING <= COLUMNS; left += SPOT_SPACING) {
            int row = top + (int)(btp_draw_bits(chance) % SPOT_SPACING);
            int column = left + (int)(btp_draw_bits(chance) % SPOT_SPACING);

            finger->relief[row][column] = btp_draw(chance, 0, 1) < 0.5F ? -1 : 1;
        }
    }
}

/* The sums are kept apart by lane, so their order is the same with any vector width. */
static float respond(const nursery *bed, int row, int column)
{
    const filter *chosen = &bed->filters[bed->choice[row][column]];
    float sum[LANES] = {0};

    for (int y = 0; y < TAPS; y++)
        for (int x = 0; x < LANES; x++)
            sum[x] += chosen->weight[y][x] * bed->padded[row + y][column + x];
    for (int x = 0; x < 4; x++)
        sum[x] += sum[x + 4] + sum[x + 8];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

static void grow(btp_synth_finger *finger, nursery *bed, float vigour)
{
    /* Clipping to a square wave of this height leaves a fundamental of height 1. */
    const float ceiling = 0.8F;

    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            bed->padded[row + RADIUS][column + RADIUS] =
                btp_clamp(vigour * finger->relief[row][column], -ceiling, ceiling);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            finger->relief[row][column] = respond(bed, row, column);
}

btp_synth_finger *btp_synth_finger_new(uint32_t seed, uint32_t number)
{
    btp_synth_finger *finger = g_new0(btp_synth_finger, 1);
    g_autofree nursery *bed = g_new0(nursery, 1);
    uint64_t name = (uint64_t)seed << 32 | number;
    uint64_t chance = btp_draw_bits(&name);
    btp_flow flow = btp_flow_draw(&chance);

    finger->key = btp_draw_bits(&chance);
    choose_filters(bed, &flow);
    sow(finger, &chance);
    /* Fast at first, to cover the skin; then gently, so that the ridges settle smooth. */
    for (int round = 0; round < ROUNDS; round++)
        grow(finger, bed, round < ROUNDS / 2 ? 12 : 3);
    return finger;
}

void btp_synth_finger_free(btp_synth_finger *finger)
{
    g_free(finger);
}

float btp_synth_relief(const btp_synth_finger *finger, float x, float y)
{
    float u = btp_clamp(x / BTP_RELIEF_PITCH + COLUMNS / 2.0F, 0, COLUMNS - 2);
    float v = btp_clamp(y / BTP_RELIEF_PITCH + ROWS / 2.0F, 0, ROWS - 2);
    int column = (int)u;
    int row = (int)v;
    const float *upper = &finger->relief[row][column];
    const float *lower = &finger->relief[row + 1][column];

    u -= (float)column;

    float height =
        btp_mix(btp_mix(upper[0], upper[1], u), btp_mix(lower[0], lower[1], u), v - (float)row);

    /* The wave is weak round an ending or fork, where real ridges stand as tall as elsewhere. */
    return 1.5F * height / (0.5F + fabsf(height));
}
