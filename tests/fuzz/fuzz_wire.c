/* Both ends of the wire. The input's first byte sets the size of the pieces that the rest comes in.
 */
#include <glib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz.h"
#include "wire.h"

#define MOST_BYTES 2048

static int ends[2];

static void drain(void)
{
    uint8_t rest[MOST_BYTES];

    while (recv(ends[1], rest, sizeof rest, MSG_DONTWAIT) > 0)
        continue;
}

static void add_sent_as_seed(void)
{
    uint8_t seed[MOST_BYTES] = {UINT8_MAX};
    const ssize_t size = read(ends[1], seed + 1, sizeof seed - 1);

    g_assert_cmpint(size, >, 0);
    btp_fuzz_add_seed(seed, 1 + (size_t)size);
}

void btp_fuzz_setup(void)
{
    const btp_request request = {
        .kind = BTP_REQUEST_AUTHENTICATE, "alice", "sudo", .max_tries = 3, .timeout_s = 10};
    const btp_reply prompt = {.kind = BTP_REPLY_PROMPT, .fingers = 1};
    const btp_reply match = {
        .kind = BTP_REPLY_VERDICT, .outcome = BTP_OUTCOME_MATCH, .has_secret = true};

    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    g_assert_true(btp_send_request(ends[0], &request));
    add_sent_as_seed();
    g_assert_true(btp_send_reply(ends[0], &prompt) && btp_send_reply(ends[0], &match));
    add_sent_as_seed();
}

static btp_wire_status check_request(btp_inbox *inbox)
{
    btp_request request;
    const btp_wire_status status = btp_receive_request(ends[1], inbox, &request);

    if (status == BTP_WIRE_RECEIVED) {
        g_assert_true(request.user[0] && memchr(request.user, 0, sizeof request.user));
        g_assert_true(request.service[0] && memchr(request.service, 0, sizeof request.service));
        g_assert_true(request.max_tries >= 1 && request.max_tries <= BTP_WIRE_MAX_TRIES);
        g_assert_true(request.timeout_s >= 1 && request.timeout_s <= BTP_WIRE_MAX_TIMEOUT_S);
    }
    return status;
}

/* The module indexes tables with these. */
static btp_wire_status check_reply(btp_inbox *inbox)
{
    btp_reply reply;
    const btp_wire_status status = btp_receive_reply(ends[1], inbox, &reply);

    if (status == BTP_WIRE_RECEIVED) {
        g_assert_nonnull(btp_outcome_name(reply.outcome));
        g_assert_cmpint(reply.advice, <, BTP_ADVICE_COUNT);
        g_assert_cmpint(reply.fingers, <, 1 << BTP_WIRE_FINGERS);
    } else if (status == BTP_WIRE_MALFORMED) {
        g_assert_cmpint(reply.outcome, !=, BTP_OUTCOME_MATCH);
    }
    return status;
}

static void feed(const uint8_t *data, size_t size, btp_wire_status (*check)(btp_inbox *))
{
    const size_t piece = 1 + (size_t)data[0];
    btp_inbox inbox = {0};

    for (size_t at = 1; at < size; at += piece) {
        g_assert_no_errno((int)write(ends[0], data + at, MIN(piece, size - at)));
        while (check(&inbox) != BTP_WIRE_PARTIAL)
            continue;
    }
    drain();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0 && size <= MOST_BYTES) {
        feed(data, size, check_request);
        feed(data, size, check_reply);
    }
    return 0;
}
