/* The pattern of a finger: which way its ridges run, and how far apart. */
#pragma once

#include <stdint.h>

#define BTP_FLOW_MIN_PERIOD 8.0F
#define BTP_FLOW_MAX_PERIOD 10.5F

/* Places are in pixels from the middle of the fingertip, with y towards the joint. */
typedef struct {
    int pairs; /* of a core and a delta: none in an arch, one in a loop, two in a whorl */
    struct {
        float x;
        float y;
    } cores[2], deltas[2];
    float dome; /* how steeply the ridges fall away on each side of the tip */
    float dome_x;
    float period;
    uint32_t key;
} btp_flow;

btp_flow btp_flow_draw(uint64_t *chance);
/* In turns; half a turn more is the same direction. */
float btp_flow_direction(const btp_flow *flow, float x, float y);
float btp_flow_period(const btp_flow *flow, float x, float y);
