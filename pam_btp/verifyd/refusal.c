#include "refusal.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/log.h"
#include "store/error.h"

#define REFUSAL g_quark_from_static_string("btp-refusal")

enum {
    LINES_PER_MINUTE = 20
};

static struct {
    atomic_int minute;
    atomic_uint lines;
} * allowances;

bool btp_refuse(GError **error, btp_outcome outcome, const char *reason)
{
    g_set_error_literal(error, REFUSAL, (int)outcome, reason);
    return false;
}

static btp_outcome store_outcome(btp_store_error code)
{
    switch (code) {
    case BTP_STORE_ERROR_NO_ACCOUNT:
    case BTP_STORE_ERROR_NOT_ENROLLED:
        return BTP_OUTCOME_NOT_ENROLLED;
    case BTP_STORE_ERROR_ACCOUNT_DISABLED:
        return BTP_OUTCOME_NOT_ALLOWED;
    case BTP_STORE_ERROR_BUSY:
        return BTP_OUTCOME_BUSY;
    case BTP_STORE_ERROR_OTHER_READER:
        return BTP_OUTCOME_OTHER_READER;
    case BTP_STORE_ERROR_LOCKED_OUT:
        return BTP_OUTCOME_LOCKED_OUT;
    case BTP_STORE_ERROR_PASSWORD_DUE:
        return BTP_OUTCOME_PASSWORD_DUE;
    case BTP_STORE_ERROR_ABSENT:
    case BTP_STORE_ERROR_DAMAGED:
    case BTP_STORE_ERROR_UNSAFE:
    case BTP_STORE_ERROR_NEWER:
        return BTP_OUTCOME_DAMAGED;
    default:
        return BTP_OUTCOME_FAILED;
    }
}

static btp_outcome reader_outcome(btp_reader_error code)
{
    switch (code) {
    case BTP_READER_ERROR_ABSENT:
        return BTP_OUTCOME_NO_READER;
    case BTP_READER_ERROR_MATCH_ON_CHIP:
        return BTP_OUTCOME_MATCH_ON_CHIP;
    case BTP_READER_ERROR_BUSY:
        return BTP_OUTCOME_BUSY;
    case BTP_READER_ERROR_REMOVED:
        return BTP_OUTCOME_UNPLUGGED;
    case BTP_READER_ERROR_TOO_HOT:
        return BTP_OUTCOME_TOO_HOT;
    case BTP_READER_ERROR_SUSPENDED:
        return BTP_OUTCOME_SUSPENDED;
    case BTP_READER_ERROR_TIMEOUT:
    case BTP_READER_ERROR_CANCELLED: /* nobody is left to hear it */
        return BTP_OUTCOME_TIMEOUT;
    default:
        return BTP_OUTCOME_READER_FAULT;
    }
}

btp_outcome btp_refusal_outcome(const GError *error)
{
    if (error->domain == REFUSAL)
        return (btp_outcome)error->code;
    if (error->domain == BTP_STORE_ERROR)
        return store_outcome((btp_store_error)error->code);
    if (error->domain == BTP_READER_ERROR)
        return reader_outcome((btp_reader_error)error->code);
    return BTP_OUTCOME_FAILED;
}

void btp_refusal_log_open(void)
{
    allowances = mmap(NULL, BTP_OUTCOME_COUNT * sizeof *allowances, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (allowances == MAP_FAILED)
        g_error("mmap: %s", g_strerror(errno));
}

void btp_refusal_log(const btp_caller *caller, const btp_request *request, btp_outcome outcome,
                     const char *reason)
{
    int minute = (int)(g_get_monotonic_time() / G_TIME_SPAN_MINUTE);
    bool fault = outcome == BTP_OUTCOME_FAILED || outcome == BTP_OUTCOME_DAMAGED ||
                 outcome == BTP_OUTCOME_READER_FAULT;

    if (atomic_exchange(&allowances[outcome].minute, minute) != minute)
        allowances[outcome].lines = 0;

    unsigned line = ++allowances[outcome].lines;

    if (line <= LINES_PER_MINUTE)
        btp_log(fault ? LOG_ERR : LOG_INFO,
                "refused (%s): %s; caller uid=%u pid=%d service=%s user=%s",
                btp_outcome_name(outcome), reason, caller->person, caller->pid,
                request ? request->service : "-", request ? request->user : "-");
    if (line == LINES_PER_MINUTE)
        btp_log(LOG_NOTICE, "further refusals (%s) go unlogged this minute",
                btp_outcome_name(outcome));
}
