/*
 * A fingerprint reader, as a privileged program sees it. libfprint parses what USB devices send, so
 * it runs only in the helper btp-reader, which lies beside the calling program, has no privileges
 * and is not trusted. Deadlines are times of g_get_monotonic_time().
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/image.h"

/* The account that the helper runs as, and to which udev gives the image readers. */
#define BTP_READER_ACCOUNT "btp"
#define BTP_READER_TEXT_SIZE 64

/* Each message is a sentence for the user. After any error, only btp_reader_close is left. */
#define BTP_READER_ERROR btp_reader_error_quark()
GQuark btp_reader_error_quark(void);

typedef enum {
    BTP_READER_ERROR_FAILED,
    BTP_READER_ERROR_ABSENT,
    BTP_READER_ERROR_MATCH_ON_CHIP,
    BTP_READER_ERROR_BUSY, /* another login or enrolment has it, or fprintd */
    BTP_READER_ERROR_NO_ACCESS,
    BTP_READER_ERROR_REMOVED,
    BTP_READER_ERROR_TOO_HOT,
    BTP_READER_ERROR_SUSPENDED,
    BTP_READER_ERROR_TIMEOUT,
    BTP_READER_ERROR_CANCELLED,
    BTP_READER_ERROR_COUNT,
} btp_reader_error;

/* A stable word for JSON and logs, such as "match-on-chip". */
const char *btp_reader_error_name(btp_reader_error code);

/* Whoever has the reader gives it up to a higher claim, and keeps it against an equal one. */
typedef enum {
    BTP_CLAIM_USER,   /* an ordinary process, not known to be at the seat */
    BTP_CLAIM_SETUID, /* sudo or su, run by such a user */
    BTP_CLAIM_SEAT,   /* anything run by the person at the seat */
    BTP_CLAIM_ROOT,   /* login, a display manager, btp-enroll */
} btp_claim;

typedef struct {
    const char *run_directory; /* holds the lock, and must exist */
    const char *driver;        /* from the configuration; NULL for any physical image reader */
    bool as_caller;            /* under --root, in place of BTP_READER_ACCOUNT */
    btp_claim claim;
    int cancel_fd; /* a wait ends once this is readable or hung up; -1 for none */
    /*
     * Optional. It is called before any device is touched, and may change `claim` then; and many
     * times a second during a quiet wait. Its error ends the wait.
     */
    bool (*check)(void *data, btp_claim *claim, GError **error);
    void *data;
} btp_reader_options;

/* Both strings are printable ASCII. */
typedef struct {
    char model[BTP_READER_TEXT_SIZE]; /* what a record names, such as "uru4000/05ba:000a" */
    char name[BTP_READER_TEXT_SIZE];  /* for people */
    bool swipe;
    bool built_in;
} btp_reader_info;

/* Why the driver gave no image. None of these costs the user an attempt. */
typedef enum {
    BTP_RETRY_NONE,
    BTP_RETRY_GENERAL,
    BTP_RETRY_TOO_SHORT,
    BTP_RETRY_CENTRE,
    BTP_RETRY_LIFT,
} btp_retry;

/* A stable word for JSON and logs, and what to tell the user: an untranslated message id. */
const char *btp_retry_name(btp_retry retry);
const char *btp_retry_advice(btp_retry retry);

typedef struct {
    btp_retry retry;
    btp_image image; /* with BTP_RETRY_NONE; wiped by the next call on the reader */
} btp_scan;

typedef struct btp_reader btp_reader;

/* Takes the lock and finds the reader. A failure to open it shows in btp_reader_arm. */
btp_reader *btp_reader_open(const btp_reader_options *options, gint64 deadline, GError **error);
const btp_reader_info *btp_reader_describe(const btp_reader *reader);

/* Returns once the last finger has lifted and the reader is ready for one touch: prompt then. */
bool btp_reader_arm(btp_reader *reader, gint64 deadline, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Waits for that touch, and returns while the finger is still down. */
bool btp_reader_scan(btp_reader *reader, gint64 deadline, btp_scan *scan,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Waits a bounded time for the device to close, so give the verdict first. */
void btp_reader_close(btp_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_reader, btp_reader_close)
