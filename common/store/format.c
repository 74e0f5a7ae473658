#include "store/format.h"

#include <sodium.h>
#include <string.h>

#include "base/secret.h"

void btp_put_header(btp_sink *sink, const char *magic)
{
    btp_put(sink, magic, BTP_MAGIC_SIZE);
    btp_put_u16(sink, BTP_FORMAT_VERSION);
}

bool btp_take_header(btp_source *source, const char *magic, GError **error)
{
    const uint8_t *found = btp_take(source, BTP_MAGIC_SIZE);
    uint16_t version = btp_take_u16(source);

    if (version == 0 || memcmp(found, magic, BTP_MAGIC_SIZE) != 0)
        return btp_fail(error, DAMAGED, "damaged: it has no valid header");
    if (version > BTP_FORMAT_VERSION)
        return btp_fail(error, NEWER, "in the newer format %u; this release reads format %u",
                        version, BTP_FORMAT_VERSION);
    return true;
}

void btp_put_text(btp_sink *sink, const char *text)
{
    size_t length = strlen(text);

    g_assert(length <= UINT8_MAX);
    btp_put_u8(sink, (uint8_t)length);
    btp_put(sink, text, length);
}

void btp_take_text(btp_source *source, char *text, size_t size)
{
    size_t length = btp_take_u8(source);

    memset(text, 0, size);
    btp_take_copy(source, text, MIN(length, size - 1));
    if (strlen(text) != length)
        source->overrun = true;
}

static void checksum(uint8_t sum[BTP_CHECKSUM_SIZE], const uint8_t *bytes, size_t size)
{
    crypto_generichash(sum, BTP_CHECKSUM_SIZE, bytes, size, NULL, 0);
}

btp_state_writer btp_state_begin(const char *magic)
{
    uint8_t *start = btp_secret_new(BTP_STATE_MAX_SIZE, 1);
    btp_state_writer writer = {start, {start, BTP_STATE_MAX_SIZE - BTP_CHECKSUM_SIZE, false}};

    btp_put_header(&writer.body, magic);
    return writer;
}

GBytes *btp_state_finish(btp_state_writer *writer)
{
    size_t size = (size_t)(writer->body.at - writer->start);

    g_assert(!writer->body.overrun);
    checksum(writer->body.at, writer->start, size);
    return btp_secret_bytes(g_steal_pointer(&writer->start), size + BTP_CHECKSUM_SIZE);
}

bool btp_state_open(GBytes *file, const char *magic, btp_source *body, GError **error)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    uint8_t sum[BTP_CHECKSUM_SIZE];

    *body = (btp_source){bytes, size, false};
    if (!btp_take_header(body, magic, error))
        return false;
    if (body->left < sizeof sum || size > BTP_STATE_MAX_SIZE)
        return btp_fail(error, DAMAGED, "damaged: it has the wrong size");

    body->left -= sizeof sum;
    checksum(sum, bytes, size - sizeof sum);
    return sodium_memcmp(sum, body->at + body->left, sizeof sum) == 0 ||
           btp_fail(error, DAMAGED, "damaged: it fails its checksum");
}

bool btp_state_close(const btp_source *body, GError **error)
{
    return btp_source_finished(body) || btp_fail(error, DAMAGED, "damaged: it is malformed");
}
