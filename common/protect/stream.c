#include "protect/stream.h"

#include <sodium.h>

#include "base/cursor.h"

void btp_stream_init(btp_stream *stream, const uint8_t seed[BTP_SEED_SIZE],
                     const char purpose[static 8])
{
    *stream = (btp_stream){.used = sizeof stream->buffer};
    crypto_kdf_derive_from_key(stream->key, sizeof stream->key, 0, purpose, seed);
}

static uint32_t next_u16(btp_stream *stream)
{
    if (stream->used == sizeof stream->buffer) {
        uint8_t nonce[crypto_stream_chacha20_NONCEBYTES];

        btp_put_u64(&(btp_sink){.at = nonce, .left = sizeof nonce}, stream->refills++);
        crypto_stream_chacha20(stream->buffer, sizeof stream->buffer, nonce, stream->key);
        stream->used = 0;
    }

    const uint8_t *bytes = stream->buffer + stream->used;

    stream->used += 2;
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

uint32_t btp_stream_below(btp_stream *stream, uint32_t bound)
{
    /* Draws past the last whole multiple of the bound would favour small results. */
    uint32_t fair = 65536 - 65536 % bound;
    uint32_t draw;

    do
        draw = next_u16(stream);
    while (draw >= fair);
    return draw % bound;
}

void btp_stream_shuffle(btp_stream *stream, uint16_t *items, size_t size, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t chosen = i + btp_stream_below(stream, (uint32_t)(size - i));
        uint16_t item = items[chosen];

        items[chosen] = items[i];
        items[i] = item;
    }
}

void btp_stream_wipe(btp_stream *stream)
{
    sodium_memzero(stream, sizeof *stream);
}
