#include "messages.h"

#include <libintl.h>
#include <security/pam_ext.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "host.h"

#define _(text) dgettext(domain(), text)
#define N_(text) text

#define PHRASE_SIZE 256

static const char *const finger_names[BTP_WIRE_FINGERS] = {
    /* TRANSLATORS: each finger is the object of "Press %s on the reader" and "Swipe %s across". */
    N_("your left thumb"),          N_("your left index finger"),   N_("your left middle finger"),
    N_("your left ring finger"),    N_("your left little finger"),  N_("your right thumb"),
    N_("your right index finger"),  N_("your right middle finger"), N_("your right ring finger"),
    N_("your right little finger"),
};

static const char *const advice[BTP_ADVICE_COUNT] = {
    [BTP_ADVICE_TRY_AGAIN] = N_("The reader could not read that touch."),
    [BTP_ADVICE_CLEAN] = N_("No clear fingerprint. Use your fingertip, or wipe the reader."),
    [BTP_ADVICE_COVER_MORE] = N_("Too little of the finger was seen. Cover more of the reader."),
    [BTP_ADVICE_PRESS_HARDER] = N_("The print was too faint. Touch more firmly."),
    [BTP_ADVICE_CENTRE] = N_("The finger was off the centre of the reader."),
    [BTP_ADVICE_SWIPE_LONGER] = N_("The swipe was too short."),
    [BTP_ADVICE_LIFT] = N_("Lift your finger first."),
};

/* Where a finger was never on offer, the password prompt follows without a word. */
static const char *const verdicts[BTP_OUTCOME_COUNT] = {
    [BTP_OUTCOME_FAILED] = N_("Fingerprint login is out of order. Run btp-enroll --doctor."),
    [BTP_OUTCOME_TRIES_USED] = N_("The fingerprint did not match, and no tries are left."),
    [BTP_OUTCOME_TURNED_OFF] = N_("Too many misses: fingerprints are off until you log in."),
    [BTP_OUTCOME_DAMAGED] = N_("Your fingerprint record cannot be used. Run btp-enroll --doctor."),
    [BTP_OUTCOME_PASSWORD_DUE] = N_("A fingerprint is not enough this time."),
    [BTP_OUTCOME_NO_READER] = N_("No fingerprint reader is connected."),
    [BTP_OUTCOME_MATCH_ON_CHIP] =
        N_("This reader matches on its chip and gives no image. Use fprintd."),
    [BTP_OUTCOME_OTHER_READER] = N_("Your fingers were enrolled on another model of reader."),
    [BTP_OUTCOME_BUSY] = N_("The fingerprint reader is busy with another program."),
    [BTP_OUTCOME_TOO_HOT] = N_("The fingerprint reader is too hot. Let it cool for a few minutes."),
    [BTP_OUTCOME_UNPLUGGED] = N_("The fingerprint reader was unplugged."),
    [BTP_OUTCOME_SUSPENDED] = N_("The fingerprint reader stopped when the computer went to sleep."),
    [BTP_OUTCOME_READER_FAULT] = N_("The fingerprint reader failed."),
    [BTP_OUTCOME_TIMEOUT] = N_("Timed out waiting for a finger."),
};

/* The host owns the default domain and the locale. */
static const char *domain(void)
{
    bindtextdomain(BTP_TEXT_DOMAIN, BTP_LOCALE_DIRECTORY);
    return BTP_TEXT_DOMAIN;
}

static const char *lowest_finger(int fingers)
{
    return _(finger_names[ffs(fingers) - 1]);
}

static const char *name_fingers(int fingers, char phrase[PHRASE_SIZE])
{
    const int others = fingers & (fingers - 1);

    if (!fingers || others & (others - 1))
        return _("any enrolled finger");
    if (!others)
        return lowest_finger(fingers);
    /* TRANSLATORS: two fingers, as in "your left thumb or your right thumb". */
    snprintf(phrase, PHRASE_SIZE, _("%s or %s"), lowest_finger(fingers), lowest_finger(others));
    return phrase;
}

static void say_prompt(pam_handle_t *pam, const btp_reply *prompt, bool can_skip)
{
    char phrase[PHRASE_SIZE];
    const char *fingers = name_fingers(prompt->fingers, phrase);
    const char *service = btp_host_item(pam, PAM_SERVICE);
    const char *hint = can_skip ? _(" (Enter skips)") : "";
    /* In `su -c command >file` it would be unseen, and spoil the file. */
    const bool diverted = btp_host_habits(pam).prints_info && !isatty(STDOUT_FILENO);

    /* TRANSLATORS: the finger, the program that asks, and " (Enter skips)" or nothing. */
    pam_prompt(pam, diverted ? PAM_ERROR_MSG : PAM_TEXT_INFO, NULL,
               prompt->swipe ? _("Swipe %s across the reader for %s%s")
                             : _("Press %s on the reader for %s%s"),
               fingers, service, hint);
}

static void say_verdict(pam_handle_t *pam, const btp_reply *verdict)
{
    if (verdict->outcome == BTP_OUTCOME_LOCKED_OUT)
        pam_error(pam,
                  dngettext(domain(), "Too many misses: fingerprints are locked for %d second.",
                            "Too many misses: fingerprints are locked for %d seconds.",
                            verdict->wait_s),
                  verdict->wait_s);
    else if (verdicts[verdict->outcome])
        pam_error(pam, "%s", _(verdicts[verdict->outcome]));
}

void btp_say_reply(pam_handle_t *pam, const btp_reply *reply, bool can_skip)
{
    switch (reply->kind) {
    case BTP_REPLY_PROMPT:
        say_prompt(pam, reply, can_skip);
        break;
    case BTP_REPLY_POOR_TOUCH:
        pam_error(pam, "%s", _(advice[reply->advice]));
        break;
    case BTP_REPLY_MISS:
        pam_error(pam, "%s", _("The fingerprint did not match."));
        break;
    case BTP_REPLY_VERDICT:
        say_verdict(pam, reply);
        break;
    }
}

void btp_say_keep_typing(pam_handle_t *pam)
{
    pam_error(pam, "%s", _("Finish typing your password, then press Enter."));
}

char *btp_ask_password_or_finger(pam_handle_t *pam)
{
    char *answer = NULL;

    pam_prompt(pam, PAM_PROMPT_ECHO_OFF, &answer, _("Password for %s, or Enter to use a finger: "),
               btp_host_item(pam, PAM_SERVICE));
    return answer;
}
