/*
 * What pam_btp.so and btp-verifyd say to each other, over a Unix stream socket. Needs libc only.
 *
 * A connection carries one request, then replies until a verdict:
 *
 *     AUTHENTICATE  ->  (PROMPT (POOR_TOUCH | MISS)?)*  VERDICT
 *     LOGGED_IN     ->  VERDICT
 *
 * The module cancels by closing. Frames have fixed sizes, so neither side trusts a length, and
 * replies hold no text, so the module alone decides what a user reads.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BTP_SOCKET_PATH "/run/btp/verify.sock"

#define BTP_WIRE_USER_SIZE 256 /* with the NUL, as LOGIN_NAME_MAX */
#define BTP_WIRE_SERVICE_SIZE 64
#define BTP_WIRE_SECRET_SIZE 32
#define BTP_WIRE_FINGERS 10
#define BTP_WIRE_MAX_TRIES 20
#define BTP_WIRE_MAX_TIMEOUT_S 3600
/* However long the timeout, a verifier that says nothing for this long is taken to be hung. */
#define BTP_WIRE_FIRST_REPLY_S 10

#define BTP_REQUEST_SIZE (10 + BTP_WIRE_USER_SIZE + BTP_WIRE_SERVICE_SIZE)
#define BTP_REPLY_SIZE (13 + BTP_WIRE_SECRET_SIZE)

typedef enum {
    BTP_REQUEST_AUTHENTICATE = 1,
    /*
     * The user has just logged in without a finger. Believed from root only. It clears the
     * lockout and restarts the password clock. Only `user` and `service` matter.
     */
    BTP_REQUEST_LOGGED_IN,
} btp_request_kind;

typedef struct {
    btp_request_kind kind;
    /* Neither is empty, and zeros follow. Both are the caller's bytes: escape them before logging.
     */
    char user[BTP_WIRE_USER_SIZE];
    char service[BTP_WIRE_SERVICE_SIZE];
    uint8_t max_tries;  /* 1 to BTP_WIRE_MAX_TRIES; a poor touch is not a try */
    uint16_t timeout_s; /* 1 to BTP_WIRE_MAX_TIMEOUT_S, for the whole request */
    bool remote;        /* PAM_RHOST is not empty */
    bool wants_secret;  /* honoured for root only */
} btp_request;

typedef enum {
    BTP_REPLY_PROMPT = 1, /* the reader is ready for one touch, now */
    BTP_REPLY_POOR_TOUCH,
    BTP_REPLY_MISS, /* and another try remains; the last miss is the verdict TRIES_USED */
    BTP_REPLY_VERDICT,
} btp_reply_kind;

typedef enum {
    BTP_ADVICE_TRY_AGAIN,
    BTP_ADVICE_CLEAN,        /* no ridges, or no detail */
    BTP_ADVICE_COVER_MORE,   /* a sliver */
    BTP_ADVICE_PRESS_HARDER, /* faint */
    BTP_ADVICE_CENTRE,       /* the rest come from the reader */
    BTP_ADVICE_SWIPE_LONGER,
    BTP_ADVICE_LIFT,
    BTP_ADVICE_COUNT,
} btp_advice;

/* Zero is a denial. Only MATCH lets anyone in. */
typedef enum {
    BTP_OUTCOME_FAILED, /* the verifier's own fault: configuration, host key, tally */
    BTP_OUTCOME_MATCH,
    BTP_OUTCOME_TRIES_USED,
    BTP_OUTCOME_LOCKED_OUT,   /* for `wait_s` more seconds */
    BTP_OUTCOME_TURNED_OFF,   /* locked out until the user logs in another way */
    BTP_OUTCOME_NOT_ENROLLED, /* or revoked, or no such account */
    BTP_OUTCOME_DAMAGED,
    BTP_OUTCOME_NOT_ALLOWED, /* another's account, a locked one, or an unlisted PAM service */
    BTP_OUTCOME_REMOTE,
    BTP_OUTCOME_PASSWORD_DUE,
    BTP_OUTCOME_LID_SHUT,
    BTP_OUTCOME_NO_READER,
    BTP_OUTCOME_MATCH_ON_CHIP, /* the only reader gives no image */
    BTP_OUTCOME_OTHER_READER,  /* enrolled on another model */
    BTP_OUTCOME_BUSY,
    BTP_OUTCOME_TOO_HOT,
    BTP_OUTCOME_UNPLUGGED,
    BTP_OUTCOME_SUSPENDED,
    BTP_OUTCOME_READER_FAULT,
    BTP_OUTCOME_TIMEOUT,
    BTP_OUTCOME_NOTED, /* the answer to a LOGGED_IN that has been recorded */
    BTP_OUTCOME_COUNT,
} btp_outcome;

typedef struct {
    btp_reply_kind kind;
    /* PROMPT. Bit 0 is the left thumb, 4 the left little finger, 5 the right thumb, and so on. */
    uint16_t fingers;
    bool swipe;
    /* POOR_TOUCH */
    btp_advice advice;
    /* VERDICT */
    btp_outcome outcome;
    uint16_t wait_s;
    /* With MATCH under the key scheme, if wanted. PAM_AUTHTOK is its lower-case hexadecimal. */
    bool has_secret;
    uint8_t secret[BTP_WIRE_SECRET_SIZE];
} btp_reply;

/* The part of a frame that has arrived. Start it zeroed; it is wiped once the frame is whole. */
typedef struct {
    uint8_t bytes[BTP_REQUEST_SIZE];
    size_t filled;
} btp_inbox;

typedef enum {
    BTP_WIRE_CLOSED,
    BTP_WIRE_MALFORMED, /* out of range, or from another version */
    BTP_WIRE_PARTIAL,   /* poll for more, and call again */
    BTP_WIRE_RECEIVED,
} btp_wire_status;

/* None of these blocks or raises SIGPIPE. Sending fails if the peer is gone or has stopped reading.
 */
bool btp_send_request(int socket, const btp_request *request);
bool btp_send_reply(int socket, const btp_reply *reply);
btp_wire_status btp_receive_request(int socket, btp_inbox *inbox, btp_request *request);
btp_wire_status btp_receive_reply(int socket, btp_inbox *inbox, btp_reply *reply);

/* A stable word for logs, such as "not-enrolled". */
const char *btp_outcome_name(btp_outcome outcome);
