/* Sherlock and Monro's zero-pole model of ridge direction, laid over a dome. */
#include "synth/flow.h"

#include "synth/portable.h"

static void draw_loop(btp_flow *flow, uint64_t *chance)
{
    float side = btp_draw(chance, 0, 1) < 0.5F ? -1 : 1;

    flow->pairs = 1;
    flow->cores[0].x = btp_draw(chance, -20, 20);
    flow->cores[0].y = btp_draw(chance, -45, 10);
    flow->deltas[0].x = flow->cores[0].x + side * btp_draw(chance, 20, 100);
    flow->deltas[0].y = flow->cores[0].y + btp_draw(chance, 80, 160);
    flow->dome = btp_draw(chance, 0.4F, 1.1F);
}

static void draw_whorl(btp_flow *flow, uint64_t *chance)
{
    float middle = btp_draw(chance, -25, 15);

    flow->pairs = 2;
    for (int i = 0; i < 2; i++) {
        float side = i == 0 ? -1 : 1;

        flow->cores[i].x = btp_draw(chance, -20, 20);
        flow->cores[i].y = middle + side * btp_draw(chance, 6, 32);
        flow->deltas[i].x = side * btp_draw(chance, 90, 150);
        flow->deltas[i].y = middle + btp_draw(chance, 90, 160);
    }
    flow->dome = btp_draw(chance, 0.1F, 0.6F);
}

btp_flow btp_flow_draw(uint64_t *chance)
{
    btp_flow flow = {.key = (uint32_t)btp_draw_bits(chance)};
    float kind = btp_draw(chance, 0, 1);

    if (kind < 0.6F)
        draw_loop(&flow, chance);
    else if (kind < 0.9F)
        draw_whorl(&flow, chance);
    else
        flow.dome = btp_draw(chance, 1.0F, 1.8F);
    flow.dome_x = flow.cores[0].x + btp_draw(chance, -15, 15);
    flow.period = btp_draw(chance, 8.6F, 9.8F);
    return flow;
}

float btp_flow_direction(const btp_flow *flow, float x, float y)
{
    /* The dome flattens towards the joint, where an arch's ridges rise in a narrower hump. */
    float low = btp_ramp(y, -140, 220);
    float across = (x - flow->dome_x) / btp_mix(150, 35, low);
    float slope = flow->dome * (1 - low * low) * 2 * across / (1 + across * across);
    float turns = btp_bearing(1, slope) + 0.025F * btp_noise(flow->key, x, y, 90);

    for (int i = 0; i < flow->pairs; i++)
        turns += 0.5F * (btp_bearing(x - flow->cores[i].x, y - flow->cores[i].y) -
                         btp_bearing(x - flow->deltas[i].x, y - flow->deltas[i].y));
    return turns;
}

float btp_flow_period(const btp_flow *flow, float x, float y)
{
    float period = flow->period + y / 350 + 0.7F * btp_noise(flow->key + 1, x, y, 70);

    return btp_clamp(period, BTP_FLOW_MIN_PERIOD, BTP_FLOW_MAX_PERIOD);
}
