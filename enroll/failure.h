/* What each error means to the user: an exit status, a stable name and the way out. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* btp-enroll's own failures. Those of the store, the reader and the options keep their domains. */
#define BTP_ENROLL_ERROR btp_enroll_error_quark()
GQuark btp_enroll_error_quark(void);

typedef enum {
    BTP_ENROLL_ERROR_NO_MATCH,
    BTP_ENROLL_ERROR_INCOMPLETE,
    BTP_ENROLL_ERROR_NO_KEY,
    BTP_ENROLL_ERROR_UNHEALTHY,
} btp_enroll_error;

typedef struct {
    int status;
    const char *name;
    const char *remedy; /* translated; may be empty */
} btp_failure;

btp_failure btp_failure_of(const GError *error);
/* Tells the user, on standard error and in JSON. Gives the exit status. */
int btp_failure_report(const GError *error);
