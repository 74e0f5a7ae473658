/* --verify: the verifier's own path, tally and all, with the result shown instead of acted on. */
#include <glib/gi18n.h>

#include "base/log.h"
#include "base/secret.h"
#include "failure.h"
#include "store/login.h"
#include "touch.h"

static bool report_match(const btp_command *command, const btp_account *account,
                         const btp_attempt *attempt, GError **error)
{
    const char *finger = btp_finger_name(attempt->finger);
    bool show_key = command->options->print_key && attempt->secret[0];

    /* A member without a name ends the list. */
    btp_output("match",
               BTP_MEMBERS(BTP_TEXT("user", account->name), BTP_TEXT("finger", finger),
                           BTP_TEXT(show_key ? "key" : NULL, attempt->secret)),
               _("Matched the %s of %s."), finger, account->name);
    if (show_key) {
        btp_log(LOG_NOTICE, "showed the secret of the %s of %s (uid %u) to %s", finger,
                account->name, account->uid, command->actor);
        btp_say("%s", attempt->secret);
    } else if (command->options->print_key) {
        g_set_error(error, BTP_ENROLL_ERROR, BTP_ENROLL_ERROR_NO_KEY,
                    _("The %s releases no key under the rank scheme"), finger);
        return false;
    }
    return true;
}

static bool try_one_touch(const btp_command *command, btp_login *login, btp_reader *reader,
                          const btp_account *account, GError **error)
{
    const btp_member *members = BTP_MEMBERS(BTP_TEXT("user", account->name));
    btp_autosecret btp_attempt *attempt = btp_secret_new(1, sizeof *attempt);
    btp_image image;

    /* Only now, so that the reader's helper was not forked from a process that holds keys. */
    if (!btp_login_load(login, error) ||
        !btp_login_use_reader(login, btp_reader_describe(reader)->model, error) ||
        !btp_touch_ask(command, reader, members, &image, error))
        return false;

    switch (btp_login_try(login, &image, attempt, error)) {
    case BTP_ATTEMPT_GRANTED:
        return report_match(command, account, attempt, error);
    case BTP_ATTEMPT_POOR_TOUCH:
        btp_touch_report_poor(attempt->touch);
        g_set_error_literal(error, BTP_ENROLL_ERROR, BTP_ENROLL_ERROR_NO_MATCH,
                            _("The touch was too poor to compare"));
        return false;
    case BTP_ATTEMPT_MISS:
        btp_output_json("no-match", members);
        g_set_error_literal(error, BTP_ENROLL_ERROR, BTP_ENROLL_ERROR_NO_MATCH,
                            attempt->locked_out ? _("No match, and now locked out")
                                                : _("No match"));
        return false;
    case BTP_ATTEMPT_REFUSED:
        break;
    }
    return false;
}

/* `finger` is NULL for any. */
static btp_login *begin(const btp_command *command, const btp_config *config,
                        const btp_account *account, const btp_finger *finger, GError **error)
{
    g_autoptr(btp_login) login = btp_login_begin(command->store, config, account, NULL, error);

    if (!login || (finger && !btp_login_use_finger(login, *finger, error)))
        return NULL;
    return g_steal_pointer(&login);
}

bool btp_test_finger(const btp_command *command, const btp_config *config, btp_reader *reader,
                     const btp_account *account, btp_finger finger, GError **error)
{
    g_autoptr(btp_login) login = begin(command, config, account, &finger, error);

    return login && try_one_touch(command, login, reader, account, error);
}

bool btp_command_verify(const btp_command *command, GError **error)
{
    const btp_options *options = command->options;
    btp_account account;

    if (!btp_account_find(command->user, &account, error))
        return false;

    const btp_finger *finger = options->has_finger ? &options->finger : NULL;
    g_autoptr(btp_config) config = btp_config_load(command->store, error);
    g_autoptr(btp_login) login = config ? begin(command, config, &account, finger, error) : NULL;
    g_autoptr(btp_reader) reader = login ? btp_touch_open_reader(command, config, error) : NULL;

    return reader && try_one_touch(command, login, reader, &account, error);
}
