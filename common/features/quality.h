/* Why a touch cannot be used. None of these costs the user an attempt. */
#pragma once

typedef enum {
    BTP_TOUCH_GOOD,
    BTP_TOUCH_NO_RIDGES,  /* blank, noise or a smudge, or ridges at a scale out of range */
    BTP_TOUCH_TOO_SMALL,  /* a sliver */
    BTP_TOUCH_FAINT,      /* far below the reader's usual contrast, as a residue is */
    BTP_TOUCH_NO_DETAIL,  /* lines without a fingertip's endings and forks */
    BTP_TOUCH_SAME_SPOT,  /* enrolment only: the finger must shift between touches */
    BTP_TOUCH_NO_OVERLAP, /* enrolment only: set aside until another touch links it */
} btp_touch;

/* A stable word for JSON and logs, such as "too-small". */
const char *btp_touch_name(btp_touch touch);
/* What to tell the user: an untranslated message id. */
const char *btp_touch_advice(btp_touch touch);
