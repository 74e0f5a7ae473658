/*
 * Chance and trigonometry from IEEE arithmetic alone. libm's functions may round differently from
 * one version or processor to the next, and ridge growth would magnify the difference.
 *
 * C leaves the order of arguments and initialisers open, so draw once in each statement.
 */
#pragma once

#include <math.h>
#include <stdint.h>

/* SplitMix64: advances the state, and returns 64 well-mixed bits. */
static inline uint64_t btp_draw_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;

    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline float btp_draw(uint64_t *state, float low, float high)
{
    return low + (high - low) * (float)(btp_draw_bits(state) >> 40) * 0x1p-24F;
}

static inline float btp_clamp(float value, float low, float high)
{
    return value < low ? low : value > high ? high : value;
}

static inline float btp_mix(float from, float to, float share)
{
    return from + (to - from) * share;
}

/* Rises smoothly from 0 at `low` to 1 at `high`. */
static inline float btp_ramp(float value, float low, float high)
{
    float share = btp_clamp((value - low) / (high - low), 0, 1);

    return share * share * (3 - 2 * share);
}

/* Within a million of zero. floorf is a library call on baseline x86-64. */
static inline int btp_floor(float value)
{
    int whole = (int)value;

    return whole - (value < (float)whole);
}

/* Angles are in turns. The error is about 0.001. */
static inline float btp_sine(float turns)
{
    float phase = turns - (float)btp_floor(turns + 0.5F);
    float parabola = 8 * phase * (1 - 2 * fabsf(phase));

    return parabola * (0.775F + 0.225F * fabsf(parabola));
}

static inline float btp_cosine(float turns)
{
    return btp_sine(turns + 0.25F);
}

/* The direction of (x, y), from -0.5 to 0.5 turns. */
static inline float btp_bearing(float x, float y)
{
    float slant = (fabsf(y) - fabsf(x)) / (fabsf(y) + fabsf(x) + 1e-9F);
    float turns = 0.125F + slant * (0.15625F - 0.03125F * slant * slant);

    return copysignf(x < 0 ? 0.5F - turns : turns, y);
}

static inline float btp_lattice_value(uint32_t key, int column, int row)
{
    uint32_t bits = key + (uint32_t)column * 0x9e3779b1U + (uint32_t)row * 0x85ebca77U;

    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
    bits = (bits ^ (bits >> 13)) * 0x297a2d39U;
    return (float)(int)(bits >> 8) * 0x1p-23F - 1;
}

/* A smooth random field between -1 and 1, with features about `grain` across. */
static inline float btp_noise(uint32_t key, float x, float y, float grain)
{
    /* Slanted, so that the lattice does not line up with the pixels. */
    float u = (0.8F * x + 0.6F * y) * (1 / grain) + 0.37F;
    float v = (0.8F * y - 0.6F * x) * (1 / grain) + 0.61F;
    int column = btp_floor(u);
    int row = btp_floor(v);
    float across = btp_ramp(u - (float)column, 0, 1);
    float upper = btp_mix(btp_lattice_value(key, column, row),
                          btp_lattice_value(key, column + 1, row), across);
    float lower = btp_mix(btp_lattice_value(key, column, row + 1),
                          btp_lattice_value(key, column + 1, row + 1), across);

    return btp_mix(upper, lower, btp_ramp(v - (float)row, 0, 1));
}
