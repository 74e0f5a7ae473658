#include "store/revoke.h"

#include "store/area.h"
#include "store/lock.h"
#include "store/sweep.h"
#include "store/tally.h"

static bool destroy(const btp_store *store, uid_t uid, GError **error)
{
    btp_uid_name name = btp_name_uid(uid);

    if (!btp_area_remove(store, BTP_AREA_SEEDS, name.text, error))
        return false;
    btp_sweep(store, uid, NULL);
    btp_tally_remove(store, uid);
    return true;
}

bool btp_revoke_finger(const btp_store *store, uid_t uid, btp_finger finger, GError **error)
{
    g_autoptr(btp_lock) lock = btp_lock_account(store, uid, error);
    g_autoptr(btp_roster) roster = lock ? btp_roster_load_uid(store, uid, error) : NULL;

    if (!roster)
        return false;
    if (!(roster->fingers & BTP_FINGER_BIT(finger)))
        return btp_fail(error, NOT_ENROLLED, "the %s is not enrolled", btp_finger_name(finger));

    roster->fingers &= ~BTP_FINGER_BIT(finger);
    if (!roster->fingers)
        return destroy(store, uid, error);
    if (!btp_roster_save(store, roster, error))
        return false;
    btp_sweep(store, uid, roster);
    return true;
}

bool btp_revoke_account(const btp_store *store, uid_t uid, GError **error)
{
    g_autoptr(btp_lock) lock = btp_lock_account(store, uid, error);

    return lock && destroy(store, uid, error);
}

static bool destroy_all_in(const btp_store *store, btp_area area, GError **error)
{
    g_autoptr(GArray) uids = btp_area_list_uids(store, area, error);

    for (unsigned i = 0; uids && i < uids->len; i++) {
        if (!destroy(store, g_array_index(uids, uid_t, i), error))
            return false;
    }
    return uids != NULL;
}

bool btp_revoke_everyone(const btp_store *store, GError **error)
{
    g_autoptr(btp_lock) lock = btp_lock_everyone(store, error);

    /* The host key goes first: that one step ends every enrolment, even if the rest is cut off. */
    return lock && btp_area_remove(store, BTP_AREA_STATE, BTP_HOST_KEY_FILE, error) &&
           destroy_all_in(store, BTP_AREA_SEEDS, error) &&
           destroy_all_in(store, BTP_AREA_TEMPLATES, error) &&
           destroy_all_in(store, BTP_AREA_TALLIES, error);
}
