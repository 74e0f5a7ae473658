/* One impression: where the finger lands, how the skin gives, and what the sensor makes of it. */
#include "synth/portable.h"
#include "synth/ridges.h"

enum {
    MAX_CREASES = 3
};

typedef struct {
    float x;
    float y;
} place;

typedef struct {
    place shift;
    place turn;  /* the cosine and sine of the rotation */
    place drag;  /* how far the rim slips while the middle sticks */
    float twist; /* the same, round the middle */
    float ripple;
    float swipe; /* 1 on a swipe sensor */
    float stretch;
    uint32_t key;
} pose;

typedef struct {
    place middle;
    place along;
    float half_length;
    float half_width;
} crease;

typedef struct {
    place contact; /* half the width and height of the skin that touches */
    float pressure;
    float blotchiness;
    float graininess;
    float paper;
    float ink;
    float hiss;
    int crease_count;
    crease creases[MAX_CREASES];
    uint32_t key;
} condition;

static pose draw_pose(const btp_synth_finger *finger, uint32_t impression, btp_synth_sensor sensor,
                      uint64_t *chance)
{
    /* Each impression lands a golden angle on from the last. */
    float bearing = (float)((impression + finger->key) % 89) * (34.0F / 89);
    float reach = btp_draw(chance, 14, 40);
    float rotation = btp_draw(chance, -0.045F, 0.045F);
    pose drawn = {.shift = {reach * btp_cosine(bearing), reach * btp_sine(bearing)}, .stretch = 1};

    if (sensor == BTP_SYNTH_SWIPE) {
        drawn.swipe = 1;
        drawn.stretch = btp_draw(chance, 0.92F, 1.08F);
        drawn.shift.x *= 0.6F;
        rotation *= 0.5F;
    }
    drawn.turn = (place){btp_cosine(rotation), btp_sine(rotation)};
    drawn.drag.x = btp_draw(chance, -6, 6);
    drawn.drag.y = btp_draw(chance, -8, 8);
    drawn.twist = btp_draw(chance, -0.04F, 0.04F);
    drawn.ripple = btp_draw(chance, 1, 3);
    drawn.key = (uint32_t)btp_draw_bits(chance);
    return drawn;
}

/* From the middle of the sensor to the middle of the fingertip, both in pixels at 500 dpi. */
static place locate(const pose *held, place sensed)
{
    if (held->swipe > 0) {
        sensed.x += 5 * btp_noise(held->key + 2, 0, sensed.y, 130);
        sensed.y = sensed.y * held->stretch + 5 * btp_noise(held->key + 3, 0, sensed.y, 90);
    }

    float x = sensed.x * held->turn.x - sensed.y * held->turn.y + held->shift.x;
    float y = sensed.x * held->turn.y + sensed.y * held->turn.x + held->shift.y;
    float slip = btp_ramp(sqrtf(x * x + y * y), 40, 190);

    return (place){
        x + slip * (held->drag.x - held->twist * y) + held->ripple * btp_noise(held->key, x, y, 80),
        y + slip * (held->drag.y + held->twist * x) +
            held->ripple * btp_noise(held->key + 1, x, y, 80),
    };
}

static crease draw_crease(uint64_t *chance)
{
    float bearing = btp_draw(chance, -0.12F, 0.12F);
    crease drawn = {.along = {btp_cosine(bearing), btp_sine(bearing)}};

    drawn.middle.x = btp_draw(chance, -120, 120);
    drawn.middle.y = btp_draw(chance, -150, 170);
    drawn.half_length = btp_draw(chance, 25, 90);
    drawn.half_width = btp_draw(chance, 1.5F, 3.5F);
    return drawn;
}

static condition draw_condition(const btp_synth_finger *finger, uint64_t *chance)
{
    /* The finger's size and creases are its own; how deep a crease shows varies. */
    uint64_t lasting = finger->key;
    condition drawn = {.key = (uint32_t)btp_draw_bits(chance)};

    drawn.pressure = btp_draw(chance, -0.35F, 0.45F);
    drawn.contact.x = btp_draw(&lasting, 132, 156) + 25 * drawn.pressure;
    drawn.contact.y = btp_draw(&lasting, 180, 204) + 30 * drawn.pressure;
    drawn.blotchiness = btp_draw(chance, 0.15F, 0.55F);
    drawn.graininess = btp_draw(chance, 0.25F, 0.6F) - 0.3F * drawn.pressure;
    drawn.paper = btp_draw(chance, 225, 250);
    drawn.ink = btp_draw(chance, 25, 75);
    drawn.hiss = btp_draw(chance, 3, 10);
    drawn.crease_count = (int)(btp_draw_bits(&lasting) % (MAX_CREASES + 1));
    for (int i = 0; i < drawn.crease_count; i++) {
        drawn.creases[i] = draw_crease(&lasting);
        drawn.creases[i].half_width *= btp_draw(chance, 0.4F, 1.1F);
    }
    return drawn;
}

/* From 0 on a crease's line to 1 away from it. */
static float uncreased(const crease *fold, place skin)
{
    float x = skin.x - fold->middle.x;
    float y = skin.y - fold->middle.y;
    float along = (x * fold->along.x + y * fold->along.y) / fold->half_length;
    float across = (y * fold->along.x - x * fold->along.y + 4 * along * along) / fold->half_width;

    return btp_ramp(along * along + across * across, 0.1F, 1.2F);
}

/* How dark the skin shows, from 0 to 1. */
static float darkness(const btp_synth_finger *finger, const condition *state, place skin)
{
    float x = skin.x;
    float y = skin.y;
    float wide = x / state->contact.x;
    float tall = y / state->contact.y;
    /* The outline is round at the tip and squarer towards the joint. */
    float outward = wide * wide + tall * tall * (y > 0 ? tall : 1);

    if (outward > 1.15F)
        return 0;

    uint32_t lasting = (uint32_t)finger->key;
    float damp = btp_noise(state->key, x, y, 55) + 0.5F * btp_noise(state->key + 1, x, y, 19);
    float rim = btp_ramp(outward - 0.08F * damp, 0.7F, 1.02F);
    float grain = btp_noise(state->key + 2, x, y, 2.6F);
    float texture = btp_noise(lasting, x, y, 3.4F);
    float height = btp_synth_relief(finger, x, y) + 0.3F * texture +
                   0.25F * btp_noise(lasting + 1, x, y, 11) + state->pressure +
                   state->blotchiness * damp + state->graininess * grain - 1.1F * rim;
    float pore = btp_ramp(-texture, 0.55F, 0.9F);
    float dark = btp_ramp(height, -0.8F, 1.0F) * (1 - 0.6F * pore) * (1 - rim * rim * rim);

    for (int i = 0; i < state->crease_count; i++)
        dark *= uncreased(&state->creases[i], skin);
    return dark * (0.88F + 0.08F * damp);
}

btp_picture *btp_synth_touch(const btp_synth_finger *finger, uint32_t impression,
                             btp_synth_options options)
{
    static const place sizes[] = {
        [BTP_SYNTH_FULL] = {320, 360},
        [BTP_SYNTH_SMALL] = {128, 128},
        [BTP_SYNTH_SWIPE] = {144, 384},
    };
    const place size = sizes[options.sensor];
    const float scale = options.scale > 0 ? options.scale : 1;
    uint64_t name = finger->key + impression;
    uint64_t chance = btp_draw_bits(&name);
    const condition state = draw_condition(finger, &chance);
    const pose held = draw_pose(finger, impression, options.sensor, &chance);
    btp_picture *picture =
        btp_picture_new((int)(size.x * scale + 0.5F), (int)(size.y * scale + 0.5F));
    uint8_t *pixel = picture->pixels;

    for (int row = 0; row < picture->image.height; row++) {
        for (int column = 0; column < picture->image.width; column++) {
            place sensed = {((float)column + 0.5F) / scale - size.x / 2,
                            ((float)row + 0.5F) / scale - size.y / 2};
            float dark = darkness(finger, &state, options.still ? sensed : locate(&held, sensed));
            float grey = btp_mix(state.paper, state.ink, dark) +
                         state.hiss * btp_lattice_value(state.key + 3, column, row);

            *pixel++ = (uint8_t)btp_clamp(grey, 0, 255);
        }
    }
    return picture;
}
