#include "wire.h"

#include "base/cursor.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#define MAGIC UINT32_C(0x01505442) /* "BTP", then the version */

_Static_assert(BTP_REPLY_SIZE <= BTP_REQUEST_SIZE, "an inbox holds either frame");

static bool send_frame(int socket, uint8_t *frame, size_t size)
{
    const ssize_t sent = send(socket, frame, size, MSG_DONTWAIT | MSG_NOSIGNAL);

    explicit_bzero(frame, size);
    return sent == (ssize_t)size;
}

bool btp_send_request(int socket, const btp_request *request)
{
    uint8_t frame[BTP_REQUEST_SIZE];
    btp_sink sink = {.at = frame, .left = sizeof frame};

    btp_put_u32(&sink, MAGIC);
    btp_put_u8(&sink, (uint8_t)request->kind);
    btp_put_u8(&sink, request->max_tries);
    btp_put_u16(&sink, request->timeout_s);
    btp_put_u8(&sink, request->remote);
    btp_put_u8(&sink, request->wants_secret);
    btp_put(&sink, request->user, sizeof request->user);
    btp_put(&sink, request->service, sizeof request->service);
    return send_frame(socket, frame, sizeof frame);
}

bool btp_send_reply(int socket, const btp_reply *reply)
{
    uint8_t frame[BTP_REPLY_SIZE] = {0};
    btp_sink sink = {.at = frame, .left = sizeof frame};

    btp_put_u32(&sink, MAGIC);
    btp_put_u8(&sink, (uint8_t)reply->kind);
    btp_put_u16(&sink, reply->fingers);
    btp_put_u8(&sink, reply->swipe);
    btp_put_u8(&sink, (uint8_t)reply->advice);
    btp_put_u8(&sink, (uint8_t)reply->outcome);
    btp_put_u16(&sink, reply->wait_s);
    btp_put_u8(&sink, reply->has_secret);
    if (reply->has_secret)
        btp_put(&sink, reply->secret, sizeof reply->secret);
    return send_frame(socket, frame, sizeof frame);
}

/* A value out of range spoils the source as an overrun does, so one check at the end finds both. */
static uint32_t within(btp_source *source, uint32_t value, uint32_t least, uint32_t most)
{
    if (value >= least && value <= most)
        return value;
    source->overrun = true;
    return least;
}

static uint8_t take_u8(btp_source *source, uint8_t least, uint8_t most)
{
    return (uint8_t)within(source, btp_take_u8(source), least, most);
}

static uint16_t take_u16(btp_source *source, uint16_t least, uint16_t most)
{
    return (uint16_t)within(source, btp_take_u16(source), least, most);
}

static void take_name(btp_source *source, char *name, uint32_t size)
{
    btp_take_copy(source, name, size);
    within(source, (uint32_t)strnlen(name, size), 1, size - 1);
}

static void take_request(btp_source *source, btp_request *request)
{
    within(source, btp_take_u32(source), MAGIC, MAGIC);
    request->kind = take_u8(source, BTP_REQUEST_AUTHENTICATE, BTP_REQUEST_LOGGED_IN);
    request->max_tries = take_u8(source, 1, BTP_WIRE_MAX_TRIES);
    request->timeout_s = take_u16(source, 1, BTP_WIRE_MAX_TIMEOUT_S);
    request->remote = take_u8(source, false, true);
    request->wants_secret = take_u8(source, false, true);
    take_name(source, request->user, sizeof request->user);
    take_name(source, request->service, sizeof request->service);
}

static void take_reply(btp_source *source, btp_reply *reply)
{
    within(source, btp_take_u32(source), MAGIC, MAGIC);
    reply->kind = take_u8(source, BTP_REPLY_PROMPT, BTP_REPLY_VERDICT);
    reply->fingers = take_u16(source, 0, (1 << BTP_WIRE_FINGERS) - 1);
    reply->swipe = take_u8(source, false, true);
    reply->advice = take_u8(source, 0, BTP_ADVICE_COUNT - 1);
    reply->outcome = take_u8(source, 0, BTP_OUTCOME_COUNT - 1);
    reply->wait_s = btp_take_u16(source);
    reply->has_secret = take_u8(source, false, true);
    btp_take_copy(source, reply->secret, sizeof reply->secret);
}

/* Reads no further than the frame's end, so the next frame still makes the socket readable. */
static btp_wire_status fill(int socket, btp_inbox *inbox, size_t size)
{
    const ssize_t got =
        recv(socket, inbox->bytes + inbox->filled, size - inbox->filled, MSG_DONTWAIT);

    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return BTP_WIRE_PARTIAL;
    if (got <= 0)
        return BTP_WIRE_CLOSED;
    inbox->filled += (size_t)got;
    return inbox->filled == size ? BTP_WIRE_RECEIVED : BTP_WIRE_PARTIAL;
}

static btp_wire_status finish(const btp_source *source, btp_inbox *inbox, void *out, size_t size)
{
    explicit_bzero(inbox, sizeof *inbox);
    if (btp_source_finished(source))
        return BTP_WIRE_RECEIVED;
    explicit_bzero(out, size);
    return BTP_WIRE_MALFORMED;
}

btp_wire_status btp_receive_request(int socket, btp_inbox *inbox, btp_request *request)
{
    btp_source source = {.at = inbox->bytes, .left = BTP_REQUEST_SIZE};
    const btp_wire_status status = fill(socket, inbox, source.left);

    if (status != BTP_WIRE_RECEIVED)
        return status;
    take_request(&source, request);
    return finish(&source, inbox, request, sizeof *request);
}

btp_wire_status btp_receive_reply(int socket, btp_inbox *inbox, btp_reply *reply)
{
    btp_source source = {.at = inbox->bytes, .left = BTP_REPLY_SIZE};
    const btp_wire_status status = fill(socket, inbox, source.left);

    if (status != BTP_WIRE_RECEIVED)
        return status;
    take_reply(&source, reply);
    return finish(&source, inbox, reply, sizeof *reply);
}

const char *btp_outcome_name(btp_outcome outcome)
{
    static const char *const names[BTP_OUTCOME_COUNT] = {
        [BTP_OUTCOME_FAILED] = "failed",
        [BTP_OUTCOME_MATCH] = "match",
        [BTP_OUTCOME_TRIES_USED] = "tries-used",
        [BTP_OUTCOME_LOCKED_OUT] = "locked-out",
        [BTP_OUTCOME_TURNED_OFF] = "turned-off",
        [BTP_OUTCOME_NOT_ENROLLED] = "not-enrolled",
        [BTP_OUTCOME_DAMAGED] = "damaged",
        [BTP_OUTCOME_NOT_ALLOWED] = "not-allowed",
        [BTP_OUTCOME_REMOTE] = "remote",
        [BTP_OUTCOME_PASSWORD_DUE] = "password-due",
        [BTP_OUTCOME_LID_SHUT] = "lid-shut",
        [BTP_OUTCOME_NO_READER] = "no-reader",
        [BTP_OUTCOME_MATCH_ON_CHIP] = "match-on-chip",
        [BTP_OUTCOME_OTHER_READER] = "other-reader",
        [BTP_OUTCOME_BUSY] = "busy",
        [BTP_OUTCOME_TOO_HOT] = "too-hot",
        [BTP_OUTCOME_UNPLUGGED] = "unplugged",
        [BTP_OUTCOME_SUSPENDED] = "suspended",
        [BTP_OUTCOME_READER_FAULT] = "reader-fault",
        [BTP_OUTCOME_TIMEOUT] = "timeout",
        [BTP_OUTCOME_NOTED] = "noted",
    };

    return names[outcome];
}
