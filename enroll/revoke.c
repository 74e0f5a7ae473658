/* --revoke and --unlock. Neither reads btp.conf, so a mistake there cannot stand in their way. */
#include <glib/gi18n.h>

#include "base/log.h"
#include "command.h"
#include "output.h"
#include "store/area.h"
#include "store/revoke.h"
#include "store/roster.h"
#include "store/tally.h"

static bool revoke_everyone(const btp_command *command, GError **error)
{
    if (!btp_revoke_everyone(command->store, error))
        return false;
    btp_log(LOG_NOTICE, "revoked everyone's fingers and the host key, by %s", command->actor);
    btp_output("revoked", BTP_MEMBERS(BTP_TEXT("scope", "everyone")),
               _("Revoked everyone's fingers, and the host key."));
    return true;
}

static bool revoke_finger(const btp_command *command, const btp_account *account, GError **error)
{
    const char *finger = btp_finger_name(command->options->finger);

    if (!btp_revoke_finger(command->store, account->uid, command->options->finger, error))
        return false;
    btp_log(LOG_NOTICE, "revoked the %s of %s (uid %u), by %s", finger, account->name, account->uid,
            command->actor);
    btp_output("revoked",
               BTP_MEMBERS(BTP_TEXT("user", account->name), BTP_NUMBER("uid", account->uid),
                           BTP_TEXT("finger", finger)),
               _("Revoked the %s of %s."), finger, account->name);
    return true;
}

static bool revoke_account(const btp_command *command, const btp_account *account, GError **error)
{
    const btp_member *members =
        BTP_MEMBERS(BTP_TEXT("user", account->name), BTP_NUMBER("uid", account->uid));
    g_autoptr(GError) cause = NULL;
    g_autoptr(btp_roster) roster = btp_roster_load_uid(command->store, account->uid, &cause);

    /* Even with no seed, for the dead records that a restored /etc may hold. */
    if (!btp_revoke_account(command->store, account->uid, error))
        return false;
    if (!roster && btp_error_is(cause, NOT_ENROLLED)) {
        btp_output("not-enrolled", members, _("%s had no finger enrolled."), account->name);
        return true;
    }
    btp_log(LOG_NOTICE, "revoked the fingers of %s (uid %u), by %s", account->name, account->uid,
            command->actor);
    btp_output("revoked", members, _("Revoked the fingers of %s."), account->name);
    return true;
}

static bool revoke_chosen(const btp_command *command, const btp_account *account, GError **error)
{
    return command->options->has_finger ? revoke_finger(command, account, error)
                                        : revoke_account(command, account, error);
}

static bool is_enrolled(const btp_store *store, const btp_account *account)
{
    g_autoptr(btp_roster) roster = btp_roster_load(store, account, NULL);

    return roster != NULL;
}

/*
 * What is enrolled under this name, or this number, that NSS does not lead to: the account may have
 * been deleted or given a new uid. `present` is the account that has the name now, or NULL.
 */
static bool revoke_former_accounts(const btp_command *command, const btp_account *present,
                                   GError **error)
{
    g_autoptr(GArray) uids = btp_area_list_uids(command->store, BTP_AREA_SEEDS, error);
    btp_account former = {0};
    uid_t number;
    bool numbered = !present && btp_parse_uid(command->user, &number);
    bool known = present != NULL;

    if (!uids)
        return false;
    g_strlcpy(former.name, present ? present->name : command->user, sizeof former.name);
    for (unsigned i = 0; i < uids->len; i++) {
        former.uid = g_array_index(uids, uid_t, i);
        if ((present && former.uid == present->uid) ||
            !((numbered && former.uid == number) || is_enrolled(command->store, &former)))
            continue;
        if (!revoke_chosen(command, &former, error))
            return false;
        known = true;
    }
    return known || btp_fail(error, NO_ACCOUNT,
                             _("There is no account \"%s\", nor any finger of one"), command->user);
}

bool btp_command_revoke(const btp_command *command, GError **error)
{
    btp_account account;

    if (command->options->all)
        return revoke_everyone(command, error);
    if (!btp_account_find(command->user, &account, NULL))
        return revoke_former_accounts(command, NULL, error);

    g_autoptr(btp_roster) roster = btp_roster_load_uid(command->store, account.uid, NULL);
    /* The search reads every seed file, so it is kept for when NSS has led to nothing. */
    bool found = roster && btp_account_equal(&roster->account, &account);

    if (roster && !btp_roster_check_claim(roster, &account, error))
        return false;
    return revoke_chosen(command, &account, error) &&
           (found || revoke_former_accounts(command, &account, error));
}

bool btp_command_unlock(const btp_command *command, GError **error)
{
    btp_account account;

    if (!btp_account_find(command->user, &account, error))
        return false;

    g_autoptr(btp_roster) roster = btp_roster_load(command->store, &account, error);

    if (!roster || !btp_tally_unlock(command->store, account.uid, error))
        return false;
    btp_log(LOG_NOTICE, "unlocked %s (uid %u), by %s", account.name, account.uid, command->actor);
    btp_output("unlocked", BTP_MEMBERS(BTP_TEXT("user", account.name)), _("Unlocked %s."),
               account.name);
    return true;
}
