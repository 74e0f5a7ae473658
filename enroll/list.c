/* --list. It needs no key, so it shows what is listed; --doctor opens the records. */
#include <glib/gi18n.h>

#include "command.h"
#include "failure.h"
#include "output.h"
#include "store/area.h"
#include "store/roster.h"
#include "store/tally.h"

typedef struct {
    const char *name;
    gint64 misses;
    gint64 wait;
    char text[128];
} lockout;

static lockout lockout_of(const btp_store *store, uid_t uid)
{
    btp_tally_state state;
    lockout found = {.name = "damaged"};

    if (!btp_tally_status(store, uid, &state, NULL)) {
        g_strlcpy(found.text, _("tally unreadable; run --unlock"), sizeof found.text);
        return found;
    }

    found.misses = state.tally.misses;
    if (state.wait == BTP_WAIT_FOREVER) {
        found.name = "off";
        g_strlcpy(found.text, _("locked out until a password login"), sizeof found.text);
    } else if (state.wait > 0) {
        found.name = "timed";
        found.wait = state.wait;
        g_snprintf(found.text, sizeof found.text, _("locked out for %u s"), state.wait);
    } else {
        found.name = "none";
        g_snprintf(found.text, sizeof found.text,
                   ngettext("%u miss", "%u misses", state.tally.misses), state.tally.misses);
    }
    return found;
}

static char *format_date(uint64_t seconds)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)MIN(seconds, G_MAXINT64));

    return date ? g_date_time_format_iso8601(date) : g_strdup("?");
}

static void list_roster(const btp_store *store, const btp_roster *roster)
{
    const btp_account *account = &roster->account;
    lockout lock = lockout_of(store, account->uid);

    btp_say(_("%s (uid %u): %s"), account->name, account->uid, lock.text);
    BTP_FOR_EACH_FINGER (finger, roster->fingers) {
        const btp_entry *entry = &roster->entries[finger];
        const char *scheme = btp_scheme_name(entry->scheme);
        g_autofree char *date = format_date(entry->enrolled);

        btp_output("finger",
                   BTP_MEMBERS(BTP_TEXT("user", account->name), BTP_NUMBER("uid", account->uid),
                               BTP_TEXT("finger", btp_finger_name(finger)),
                               BTP_TEXT("scheme", scheme), BTP_TEXT("date", date),
                               BTP_TEXT("reader", entry->reader), BTP_TEXT("lockout", lock.name),
                               BTP_NUMBER("wait", lock.wait), BTP_NUMBER("misses", lock.misses)),
                   "  %-19s  %-4s  %s  %s", btp_finger_name(finger), scheme, date, entry->reader);
    }
}

static bool list_user(const btp_command *command, GError **error)
{
    btp_account account;
    g_autoptr(GError) cause = NULL;

    if (!btp_account_find(command->user, &account, error))
        return false;

    g_autoptr(btp_roster) roster = btp_roster_load(command->store, &account, &cause);

    if (roster)
        list_roster(command->store, roster);
    else if (btp_error_is(cause, NOT_ENROLLED))
        btp_say(_("%s has no finger enrolled."), account.name);
    else
        g_propagate_error(error, g_steal_pointer(&cause));
    return !*error;
}

/* A bad seed file hides nobody else. The last one decides the exit status. */
static bool list_everyone(const btp_store *store, GError **error)
{
    g_autoptr(GArray) uids = btp_area_list_uids(store, BTP_AREA_SEEDS, error);

    if (uids && uids->len == 0)
        btp_say(_("Nobody is enrolled."));
    for (unsigned i = 0; uids && i < uids->len; i++) {
        GError *cause = NULL;
        g_autoptr(btp_roster) roster =
            btp_roster_load_uid(store, g_array_index(uids, uid_t, i), &cause);

        if (roster) {
            list_roster(store, roster);
            continue;
        }
        if (*error)
            btp_failure_report(*error);
        g_clear_error(error);
        g_propagate_error(error, cause);
    }
    return !*error;
}

bool btp_command_list(const btp_command *command, GError **error)
{
    return command->options->user ? list_user(command, error)
                                  : list_everyone(command->store, error);
}
