#include "features/descriptor.h"

#include <glib.h>
#include <math.h>

#include "base/vector.h"

enum {
    NORM_SQUARED = BTP_DESCRIPTOR_NORM * BTP_DESCRIPTOR_NORM
};

BTP_VECTORISED btp_descriptor btp_descriptor_from(const float value[BTP_DESCRIPTOR_SIZE])
{
    btp_descriptor descriptor;
    float squared = 1e-12F;

    for (int i = 0; i < BTP_DESCRIPTOR_SIZE; i++)
        squared += value[i] * value[i];

    float gain = BTP_DESCRIPTOR_NORM / sqrtf(squared);

    for (int i = 0; i < BTP_DESCRIPTOR_SIZE; i++) {
        int rounded = (int)(value[i] * gain + copysignf(0.5F, value[i]));

        descriptor.value[i] = (int8_t)CLAMP(rounded, -INT8_MAX, INT8_MAX);
    }
    return descriptor;
}

btp_descriptor btp_descriptor_turn(const btp_descriptor *descriptor)
{
    btp_descriptor turned;

    for (int i = 0; i < BTP_DESCRIPTOR_SIZE; i++)
        turned.value[i] = descriptor->value[BTP_DESCRIPTOR_SIZE - 1 - i];
    return turned;
}

static inline int dot(const btp_descriptor *a, const btp_descriptor *b)
{
    int sum = 0;

    for (int i = 0; i < BTP_DESCRIPTOR_SIZE; i++)
        sum += a->value[i] * b->value[i];
    return sum;
}

float btp_descriptor_cosine(const btp_descriptor *a, const btp_descriptor *b)
{
    return (float)dot(a, b) / NORM_SQUARED;
}

BTP_VECTORISED void btp_descriptor_compare(const btp_descriptor *one, const btp_descriptor *many,
                                           int count, int8_t *cosines)
{
    int16_t ways[2][BTP_DESCRIPTOR_SIZE];

    for (int i = 0; i < BTP_DESCRIPTOR_SIZE; i++)
        ways[0][i] = ways[1][BTP_DESCRIPTOR_SIZE - 1 - i] = (int16_t)one->value[i];
    for (int other = 0; other < count; other++) {
        int straight = 0, turned = 0;

        for (int i = 0; i < BTP_DESCRIPTOR_SIZE; i++) {
            straight += ways[0][i] * (int16_t)many[other].value[i];
            turned += ways[1][i] * (int16_t)many[other].value[i];
        }
        cosines[other] =
            (int8_t)CLAMP(MAX(straight, turned) * INT8_MAX / NORM_SQUARED, 0, INT8_MAX);
    }
}
