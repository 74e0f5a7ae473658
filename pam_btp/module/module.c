/*
 * pam_btp.so. It runs inside sudo, login and lock screens, so it links libc and libpam only, and
 * never forks, starts a thread, exits or writes to a standard stream.
 */
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "dialogue.h"
#include "host.h"
#include "messages.h"

#define EXPORT __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))

#define LAST_CALL_KEY "pam_btp.last-call"
/* Telling the verifier of a password login delays that login, so it gets little time. */
#define NOTE_TIMEOUT_S 2

/* The handle's latest pam_authenticate. sudo changes PAM_USER before it calls pam_setcred. */
typedef struct {
    char user[BTP_WIRE_USER_SIZE]; /* empty when there is nothing to remember */
    bool offered_finger;
    int result;
} last_call;

static void free_last_call(pam_handle_t *pam UNUSED, void *call, int status UNUSED)
{
    free(call);
}

static last_call *find_last_call(pam_handle_t *pam)
{
    const void *found = NULL;

    if (pam_get_data(pam, LAST_CALL_KEY, &found) == PAM_SUCCESS)
        return (last_call *)found;

    last_call *call = calloc(1, sizeof *call);

    if (call && pam_set_data(pam, LAST_CALL_KEY, call, free_last_call) == PAM_SUCCESS)
        return call;
    free(call);
    return NULL;
}

/* A name that is cut short would be somebody else's. */
static bool copy_name(char *out, size_t size, const char *name)
{
    return name && name[0] && (size_t)snprintf(out, size, "%s", name) < size;
}

static bool make_request(const pam_handle_t *pam, const btp_options *options, const char *user,
                         btp_request *request)
{
    *request = (btp_request){
        .kind = BTP_REQUEST_AUTHENTICATE,
        .max_tries = (uint8_t)options->max_tries,
        .timeout_s = (uint16_t)options->timeout_s,
        .remote = btp_host_item(pam, PAM_RHOST)[0] != '\0',
        .wants_secret = options->set_authtok && geteuid() == 0,
    };
    return copy_name(request->user, sizeof request->user, user) &&
           copy_name(request->service, sizeof request->service, btp_host_item(pam, PAM_SERVICE));
}

static int decline(const pam_handle_t *pam, const btp_options *options, const char *why)
{
    if (options->debug)
        pam_syslog(pam, LOG_DEBUG, "no fingerprint login: %s", why);
    return PAM_AUTHINFO_UNAVAIL;
}

static void hand_on_secret(pam_handle_t *pam, const uint8_t secret[BTP_WIRE_SECRET_SIZE])
{
    char hex[2 * BTP_WIRE_SECRET_SIZE + 1];

    for (size_t i = 0; i < BTP_WIRE_SECRET_SIZE; i++)
        snprintf(hex + 2 * i, 3, "%02x", secret[i]);
    pam_set_item(pam, PAM_AUTHTOK, hex);
    explicit_bzero(hex, sizeof hex);
}

/* The only place where pam_authenticate can come to succeed. */
static int result_of(const pam_handle_t *pam, const btp_options *options, btp_outcome outcome)
{
    switch (outcome) {
    case BTP_OUTCOME_MATCH:
        return PAM_SUCCESS;
    case BTP_OUTCOME_TRIES_USED:
    case BTP_OUTCOME_LOCKED_OUT:
    case BTP_OUTCOME_TURNED_OFF:
        return PAM_MAXTRIES;
    default:
        return decline(pam, options, btp_outcome_name(outcome));
    }
}

static int wait_for_finger(pam_handle_t *pam, const btp_options *options,
                           const btp_request *request, btp_terminal *terminal)
{
    btp_reply verdict = {0};
    const btp_ending ending = btp_dialogue_run(pam, options, request, terminal, &verdict);
    const int result = ending == BTP_ENDED_BY_VERDICT ? result_of(pam, options, verdict.outcome)
                                                      : decline(pam, options, "no verdict");

    if (ending == BTP_ENDED_BY_VERDICT)
        btp_say_reply(pam, &verdict, false);
    if (result == PAM_SUCCESS) {
        if (request->wants_secret && verdict.has_secret)
            hand_on_secret(pam, verdict.secret);
    } else if (terminal->length > 0 && ending != BTP_ENDED_CANCELLED) {
        if (ending == BTP_ENDED_BY_LINE || btp_dialogue_finish_line(pam, terminal))
            pam_set_item(pam, PAM_AUTHTOK, terminal->line);
    }
    explicit_bzero(&verdict, sizeof verdict);
    return result;
}

/* An empty answer chooses the finger. Any other is a password, for the next module. */
static bool chooses_finger(pam_handle_t *pam)
{
    char *answer = btp_ask_password_or_finger(pam);
    const bool chosen = answer && !answer[0];

    if (answer && !chosen) {
        pam_set_item(pam, PAM_AUTHTOK, answer);
        explicit_bzero(answer, strlen(answer));
    }
    free(answer);
    return chosen;
}

static int offer_finger(pam_handle_t *pam, const btp_options *options, const btp_habits *habits,
                        const btp_request *request)
{
    btp_terminal terminal = BTP_TERMINAL_NONE;
    int result;

    if (!options->graphical && !habits->ignores_terminal) {
        const btp_job job = btp_terminal_open(&terminal);

        if (job == BTP_JOB_BACKGROUND && !habits->runs_behind_agent)
            return decline(pam, options, "a background job");
        if (job == BTP_JOB_DETACHED && habits->needs_terminal)
            return decline(pam, options, "no terminal to prompt on");
    }
    if (options->confirm && !request->remote && !chooses_finger(pam))
        result = decline(pam, options, "not confirmed");
    else
        result = wait_for_finger(pam, options, request, &terminal);
    /* What was typed before the finger won may be part of a password, and a shell reads next. */
    btp_terminal_close(&terminal, result == PAM_SUCCESS);
    return result;
}

EXPORT int pam_sm_authenticate(pam_handle_t *pam, int flags UNUSED, int argc, const char **argv)
{
    last_call *call = find_last_call(pam);
    const btp_habits habits = btp_host_habits(pam);
    const char *user = NULL;
    btp_options options;
    btp_request request;

    if (!call)
        return PAM_AUTHINFO_UNAVAIL;

    const last_call previous = *call;

    *call = (last_call){.result = PAM_AUTHINFO_UNAVAIL};
    if (!btp_options_parse(pam, argc, argv, &options))
        return PAM_SERVICE_ERR;
    if (pam_get_user(pam, &user, NULL) != PAM_SUCCESS ||
        !make_request(pam, &options, user, &request))
        return decline(pam, &options, "no usable user name");

    if (strcmp(previous.user, request.user) == 0)
        *call = previous;
    memcpy(call->user, request.user, sizeof call->user);
    /* This keeps a grant by an earlier line of the stack from passing for a password login. */
    if (options.watch_only)
        return PAM_AUTHINFO_UNAVAIL;
    if (habits.repeats_stack && call->offered_finger && call->result != PAM_SUCCESS)
        return call->result;

    call->offered_finger = true;
    call->result = offer_finger(pam, &options, &habits, &request);
    return call->result;
}

/*
 * login tries one name after another on a handle, and a line above ours may let the last one in
 * without our seeing it. sudo moves the name that it has authenticated to PAM_RUSER.
 */
static bool is_still_about(const pam_handle_t *pam, const char *user)
{
    return user[0] && (strcmp(user, btp_host_item(pam, PAM_USER)) == 0 ||
                       strcmp(user, btp_host_item(pam, PAM_RUSER)) == 0);
}

/*
 * A host sets credentials once the whole stack has succeeded, so if we saw that call and did not
 * grant it, the user has logged in another way. Remote logins do not count, as sshd may follow a
 * wrong password with a key on the same handle.
 */
EXPORT int pam_sm_setcred(pam_handle_t *pam, int flags, int argc, const char **argv)
{
    last_call *call = find_last_call(pam);
    btp_terminal no_terminal = BTP_TERMINAL_NONE;
    btp_options options;
    btp_request request;
    btp_reply verdict;

    if (!call || (unsigned)flags & PAM_DELETE_CRED)
        return PAM_SUCCESS;
    if (is_still_about(pam, call->user) && call->result != PAM_SUCCESS && geteuid() == 0 &&
        btp_options_parse(pam, argc, argv, &options) &&
        make_request(pam, &options, call->user, &request) && !request.remote) {
        request.kind = BTP_REQUEST_LOGGED_IN;
        request.timeout_s = NOTE_TIMEOUT_S;
        btp_dialogue_run(pam, &options, &request, &no_terminal, &verdict);
    }
    *call = (last_call){0};
    /* Anything else makes pam_setcred fail after a finger has won on a `sufficient` line. */
    return PAM_SUCCESS;
}
