#include "base/cursor.h"

#include <string.h>

const uint8_t *btp_take(btp_source *source, size_t size)
{
    if (source->overrun || size > source->left) {
        source->overrun = true;
        return NULL;
    }

    const uint8_t *bytes = source->at;

    source->at += size;
    source->left -= size;
    return bytes;
}

void btp_take_copy(btp_source *source, void *out, size_t size)
{
    const uint8_t *bytes = btp_take(source, size);

    if (bytes)
        memcpy(out, bytes, size);
    else
        memset(out, 0, size);
}

static uint64_t take_number(btp_source *source, size_t size)
{
    const uint8_t *bytes = btp_take(source, size);
    uint64_t value = 0;

    for (size_t i = 0; bytes && i < size; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

uint8_t btp_take_u8(btp_source *source)
{
    return (uint8_t)take_number(source, 1);
}

uint16_t btp_take_u16(btp_source *source)
{
    return (uint16_t)take_number(source, 2);
}

uint32_t btp_take_u32(btp_source *source)
{
    return (uint32_t)take_number(source, 4);
}

uint64_t btp_take_u64(btp_source *source)
{
    return take_number(source, 8);
}

bool btp_source_finished(const btp_source *source)
{
    return !source->overrun && source->left == 0;
}

void btp_put(btp_sink *sink, const void *bytes, size_t size)
{
    if (sink->overrun || size > sink->left) {
        sink->overrun = true;
        return;
    }
    memcpy(sink->at, bytes, size);
    sink->at += size;
    sink->left -= size;
}

static void put_number(btp_sink *sink, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> (8 * i));
    btp_put(sink, bytes, size);
}

void btp_put_u8(btp_sink *sink, uint8_t value)
{
    put_number(sink, value, 1);
}

void btp_put_u16(btp_sink *sink, uint16_t value)
{
    put_number(sink, value, 2);
}

void btp_put_u32(btp_sink *sink, uint32_t value)
{
    put_number(sink, value, 4);
}

void btp_put_u64(btp_sink *sink, uint64_t value)
{
    put_number(sink, value, 8);
}
