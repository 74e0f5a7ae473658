#include "dialogue.h"

#include <errno.h>
#include <poll.h>
#include <security/pam_ext.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "messages.h"

/* Past the verifier's own deadline, so that its verdict comes first and can name the cause. */
#define GRACE_MS 1000
/* A refusal comes sooner, and then neither the terminal nor typed-ahead text is touched. */
#define HOLD_AFTER_MS 100
/* For room in the verifier's backlog. */
#define CONNECT_S 2
/* A password that has been left half typed for this long is dropped. */
#define TYPING_PAUSE_MS 10000

typedef enum {
    EVENT_DEADLINE,
    EVENT_CANCEL,
    EVENT_LINE,
    EVENT_KEYS,
    EVENT_VERIFIER,
} event;

static int64_t now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static event await_event(btp_terminal *terminal, int verifier, int64_t deadline)
{
    struct pollfd watched[] = {
        {.fd = terminal->signals, .events = POLLIN},
        {.fd = btp_terminal_is_held(terminal) ? terminal->fd : -1, .events = POLLIN},
        {.fd = verifier, .events = POLLIN},
    };
    int ready;

    do {
        const int64_t left = deadline - now_ms();

        ready = left > 0 ? poll(watched, sizeof watched / sizeof *watched, (int)left) : 0;
    } while (ready < 0 && errno == EINTR);

    if (ready <= 0)
        return EVENT_DEADLINE;
    if (watched[0].revents)
        return EVENT_CANCEL;
    if (watched[1].revents) {
        const btp_keys keys = btp_terminal_read(terminal);

        if (keys != BTP_KEYS_TYPING)
            return keys == BTP_KEYS_ENTERED ? EVENT_LINE : EVENT_CANCEL;
    }
    return watched[2].revents ? EVENT_VERIFIER : EVENT_KEYS;
}

/* A process with the host's own rights could as well change the host's memory. */
static bool is_trusted(const pam_handle_t *pam, int verifier)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(verifier, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    if (peer.uid == 0 || peer.uid == geteuid())
        return true;
    pam_syslog(pam, LOG_ERR, "refusing a verifier that runs as uid %u", peer.uid);
    return false;
}

static bool reach(const pam_handle_t *pam, const btp_options *options, int verifier)
{
    const struct timeval patience = {.tv_sec = CONNECT_S};
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    strncpy(address.sun_path, options->socket, sizeof address.sun_path - 1);
    if (setsockopt(verifier, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
        connect(verifier, (struct sockaddr *)&address, sizeof address) == 0)
        return is_trusted(pam, verifier);
    /* Not by default, since a lock screen may retry thousands of times. */
    if (options->debug)
        pam_syslog(pam, LOG_DEBUG, "cannot connect to %s: %s", options->socket, strerror(errno));
    return false;
}

/* The user may be reaching for the reader, so the denial is worded like the verifier's own. */
static btp_ending give_up(const pam_handle_t *pam, const char *why, btp_outcome denial,
                          btp_reply *verdict)
{
    pam_syslog(pam, LOG_ERR, "the verifier %s", why);
    *verdict = (btp_reply){.kind = BTP_REPLY_VERDICT, .outcome = denial};
    return BTP_ENDED_BY_VERDICT;
}

static btp_ending follow(pam_handle_t *pam, int verifier, unsigned timeout_s,
                         btp_terminal *terminal, btp_reply *reply)
{
    const int64_t start = now_ms();
    const int64_t last_deadline = start + timeout_s * INT64_C(1000) + GRACE_MS;
    const int64_t hung = start + BTP_WIRE_FIRST_REPLY_S * INT64_C(1000) + GRACE_MS;
    int64_t deadline = hung < last_deadline ? hung : last_deadline;
    btp_inbox inbox = {0};

    if (await_event(terminal, verifier, start + HOLD_AFTER_MS) == EVENT_DEADLINE)
        btp_terminal_hold(terminal);
    for (;;) {
        const event next = await_event(terminal, verifier, deadline);

        if (next == EVENT_DEADLINE)
            return give_up(pam, "did not answer in time", BTP_OUTCOME_TIMEOUT, reply);
        if (next == EVENT_CANCEL || next == EVENT_LINE)
            return next == EVENT_LINE ? BTP_ENDED_BY_LINE : BTP_ENDED_CANCELLED;

        const btp_wire_status status = btp_receive_reply(verifier, &inbox, reply);

        if (status == BTP_WIRE_PARTIAL)
            continue;
        if (status != BTP_WIRE_RECEIVED)
            return give_up(pam, status == BTP_WIRE_CLOSED ? "hung up" : "sent a malformed reply",
                           BTP_OUTCOME_FAILED, reply);
        if (reply->kind == BTP_REPLY_VERDICT)
            return BTP_ENDED_BY_VERDICT;
        btp_terminal_hold(terminal);
        btp_say_reply(pam, reply, btp_terminal_is_held(terminal));
        deadline = last_deadline;
    }
}

btp_ending btp_dialogue_run(pam_handle_t *pam, const btp_options *options,
                            const btp_request *request, btp_terminal *terminal, btp_reply *verdict)
{
    const int verifier = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    btp_ending ending = BTP_ENDED_UNREACHED;

    if (verifier < 0)
        return ending;
    if (reach(pam, options, verifier) && btp_send_request(verifier, request))
        ending = follow(pam, verifier, request->timeout_s, terminal, verdict);
    /* Frees the reader even if the host has meanwhile forked with a copy of the descriptor. */
    shutdown(verifier, SHUT_RDWR);
    close(verifier);
    return ending;
}

bool btp_dialogue_finish_line(pam_handle_t *pam, btp_terminal *terminal)
{
    event next = EVENT_KEYS;

    btp_say_keep_typing(pam);
    while (next == EVENT_KEYS)
        next = await_event(terminal, -1, now_ms() + TYPING_PAUSE_MS);
    return next == EVENT_LINE;
}
