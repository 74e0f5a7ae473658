#include "reader/wording.h"

#include <glib/gi18n.h>

typedef struct {
    const char *name;
    const char *sentence;
} wording;

static const wording errors[] = {
    [BTP_READER_ERROR_FAILED] = {"reader-failed", "The fingerprint reader failed"},
    [BTP_READER_ERROR_ABSENT] = {"no-reader", "No fingerprint reader was found"},
    [BTP_READER_ERROR_MATCH_ON_CHIP] = {"match-on-chip",
                                        "This is a match-on-chip reader: it gives no image, so "
                                        "pam_btp cannot work with it. Use fprintd instead"},
    [BTP_READER_ERROR_BUSY] = {"busy", "The fingerprint reader is busy"},
    [BTP_READER_ERROR_NO_ACCESS] = {"no-access",
                                    "No permission to open the fingerprint reader: install "
                                    "pam_btp's udev rules and run 'udevadm trigger'"},
    [BTP_READER_ERROR_REMOVED] = {"unplugged", "The fingerprint reader was unplugged"},
    [BTP_READER_ERROR_TOO_HOT] = {"too-hot", "The fingerprint reader is too hot, and needs a rest"},
    [BTP_READER_ERROR_SUSPENDED] = {"suspended", "The computer slept while the reader waited"},
    [BTP_READER_ERROR_TIMEOUT] = {"timeout", "Timed out waiting for the fingerprint reader"},
    [BTP_READER_ERROR_CANCELLED] = {"cancelled", "Cancelled"},
};

static const wording retries[] = {
    [BTP_RETRY_NONE] = {"good", ""},
    [BTP_RETRY_GENERAL] = {"unreadable", N_("The reader could not read that; try again")},
    [BTP_RETRY_TOO_SHORT] = {"too-short", N_("The swipe was too short; try again")},
    [BTP_RETRY_CENTRE] = {"off-centre", N_("Centre your finger on the reader and try again")},
    [BTP_RETRY_LIFT] = {"lift-finger", N_("Lift your finger, then try again")},
};

G_DEFINE_QUARK(btp_reader_error, btp_reader_error)

const char *btp_reader_error_name(btp_reader_error code)
{
    return errors[code].name;
}

bool btp_reader_fail(GError **error, btp_reader_error code, const char *detail)
{
    if (detail && *detail)
        g_set_error(error, BTP_READER_ERROR, (int)code, "%s (%s)", errors[code].sentence, detail);
    else
        g_set_error_literal(error, BTP_READER_ERROR, (int)code, errors[code].sentence);
    return false;
}

const char *btp_retry_name(btp_retry retry)
{
    return retries[retry].name;
}

const char *btp_retry_advice(btp_retry retry)
{
    return retries[retry].sentence;
}
