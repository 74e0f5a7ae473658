/* Every failure in store/ is a GError of this domain, with an English message fit for the log. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define BTP_STORE_ERROR btp_store_error_quark()

typedef enum {
    BTP_STORE_ERROR_IO,     /* a system call failed */
    BTP_STORE_ERROR_ABSENT, /* no such file */
    BTP_STORE_ERROR_DENIED, /* the caller may not use the store */
    BTP_STORE_ERROR_BUSY,
    BTP_STORE_ERROR_CONFIG,
    BTP_STORE_ERROR_NO_ACCOUNT,
    BTP_STORE_ERROR_ACCOUNT_DISABLED, /* expired, or its password is locked */
    BTP_STORE_ERROR_NOT_ENROLLED,     /* also once revoked, renamed, or for a reused uid */
    BTP_STORE_ERROR_OTHER_READER,
    BTP_STORE_ERROR_LOCKED_OUT,
    BTP_STORE_ERROR_PASSWORD_DUE,
    BTP_STORE_ERROR_DAMAGED,
    BTP_STORE_ERROR_UNSAFE, /* a file's owner, mode or type */
    BTP_STORE_ERROR_NEWER,  /* written by a later release */
    BTP_STORE_ERROR_HOST_KEY,
    BTP_STORE_ERROR_TOO_LITTLE, /* the finger shows too little for the scheme */
    BTP_STORE_ERROR_COUNT,
} btp_store_error;

GQuark btp_store_error_quark(void);

/* Both set `error` and yield false. The second takes its cause from errno. */
#define btp_fail(error, code, ...)                                                                 \
    (g_set_error(error, BTP_STORE_ERROR, BTP_STORE_ERROR_##code, __VA_ARGS__), btp_false())
#define btp_fail_errno(error, action, path) (btp_set_errno_error(error, action, path), btp_false())
void btp_set_errno_error(GError **error, const char *action, const char *path);

/* A call rather than a constant, so that the macros above may also stand as statements. */
static inline bool btp_false(void)
{
    return false;
}

#define btp_error_is(error, code) g_error_matches(error, BTP_STORE_ERROR, BTP_STORE_ERROR_##code)

/* Consumes `cause`. True if it is only that a file is absent; otherwise it becomes `error`. */
bool btp_excuse_absence(GError *cause, GError **error);
