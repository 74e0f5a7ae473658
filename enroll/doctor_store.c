/* The checks of the store, which open each file as a login would. */
#include <glib/gi18n.h>

#include "doctor.h"
#include "store/area.h"
#include "store/keygen.h"
#include "store/shelf.h"
#include "store/tally.h"

void btp_doctor_check_permissions(btp_doctor *doctor)
{
    g_autofree char *last_message = NULL;

    for (btp_area area = 0; area < BTP_AREA_COUNT; area++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(btp_directory) directory =
            btp_area_open(doctor->command->store, area, BTP_EXISTING, &error);

        /* A bad directory fails the areas inside it too. */
        if (directory || btp_error_is(error, ABSENT) ||
            g_strcmp0(error->message, last_message) == 0)
            continue;
        btp_doctor_note_error(doctor, error);
        g_free(last_message);
        last_message = g_strdup(error->message);
    }
    if (!last_message)
        btp_doctor_note(doctor, BTP_FINDING_OK, "",
                        _("Only their owner can change the directories."));
}

static void check_tally(btp_doctor *doctor, const btp_account *account)
{
    const char *remedy = _("Log in with the password, or run 'btp-enroll --unlock USER'.");
    g_autoptr(GError) error = NULL;
    btp_tally_state state;

    if (!btp_tally_status(doctor->command->store, account->uid, &state, &error))
        btp_doctor_note(doctor, BTP_FINDING_PROBLEM, remedy, "%s: %s", account->name,
                        error->message);
    else if (state.wait > 0)
        btp_doctor_note(doctor, BTP_FINDING_WARNING, remedy, _("%s is locked out."), account->name);
}

static void check_records(btp_doctor *doctor, const btp_roster *roster, const uint8_t *seed)
{
    BTP_FOR_EACH_FINGER (finger, roster->fingers) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) template =
            btp_shelf_load(doctor->command->store, roster, seed, finger, &error);

        if (template)
            continue;
        g_prefix_error(&error, "%s, %s: ", roster->account.name, btp_finger_name(finger));
        btp_doctor_note_error(doctor, error);
    }
}

static void check_enrolment(btp_doctor *doctor, const uint8_t *host_key, uid_t uid)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(btp_roster) roster = btp_roster_load_uid(doctor->command->store, uid, &error);
    btp_autosecret uint8_t *seed = roster ? btp_roster_open_seed(roster, host_key, &error) : NULL;

    if (!seed) {
        btp_doctor_note_error(doctor, error);
        return;
    }
    if (!btp_account_exists(&roster->account))
        btp_doctor_note(
            doctor, BTP_FINDING_WARNING, _("Run 'btp-enroll --revoke USER' with that name."),
            _("%s (uid %u) is enrolled, but is no longer an account."), roster->account.name, uid);
    check_records(doctor, roster, seed);
    check_tally(doctor, &roster->account);
}

static void check_enrolments(btp_doctor *doctor, const uint8_t *host_key, const GArray *uids)
{
    unsigned earlier_problems = doctor->problems;

    doctor->check = "enrolments";
    for (unsigned i = 0; i < uids->len; i++)
        check_enrolment(doctor, host_key, g_array_index(uids, uid_t, i));
    if (doctor->problems == earlier_problems)
        btp_doctor_note(doctor, BTP_FINDING_OK, "",
                        ngettext("The records of %u account open.",
                                 "The records of %u accounts open.", uids->len),
                        uids->len);
}

static void describe_sealing(btp_doctor *doctor, bool sealed)
{
    g_autofree char *tpm = btp_host_key_choose_tpm(doctor->command->store, doctor->config);

    if (sealed)
        btp_doctor_note(doctor, BTP_FINDING_OK, "", _("The host key is sealed to the TPM."));
    else if (tpm)
        btp_doctor_note(doctor, BTP_FINDING_WARNING,
                        _("To seal a new one, run 'btp-enroll --revoke --all' and enrol again."),
                        _("There is a TPM, but the host key is not sealed to it."));
    else
        btp_doctor_note(doctor, BTP_FINDING_OK, "",
                        _("The host key is a root-only file, not sealed to a TPM."));
}

void btp_doctor_check_sealing(btp_doctor *doctor)
{
    const btp_store *store = doctor->command->store;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) uids = btp_area_list_uids(store, BTP_AREA_SEEDS, &error);
    g_autoptr(btp_host_key) host_key =
        uids ? btp_host_key_open(store, doctor->config, &error) : NULL;
    const uint8_t *key = host_key ? btp_host_key_get(host_key, &error) : NULL;

    if (key) {
        describe_sealing(doctor, btp_host_key_is_sealed(host_key));
        check_enrolments(doctor, key, uids);
    } else if (uids && uids->len == 0 && !btp_host_key_exists(store)) {
        btp_doctor_note(doctor, BTP_FINDING_OK, "",
                        _("The first enrolment will make the host key."));
    } else {
        btp_doctor_note_error(doctor, error);
    }
}
