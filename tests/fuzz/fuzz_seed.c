#include "state_file.h"
#include "store/roster.h"

static const uint8_t host_key[BTP_HOST_KEY_SIZE] = {1};

void btp_fuzz_setup(void)
{
    g_assert(sodium_init() >= 0);

    g_autoptr(btp_roster) roster = btp_roster_new(&(btp_account){1000, "alice"}, host_key);

    for (btp_finger finger = 0; finger < BTP_FINGER_COUNT; finger += 3) {
        roster->fingers |= BTP_FINGER_BIT(finger);
        roster->entries[finger] =
            (btp_entry){finger, finger ? BTP_SCHEME_RANK : BTP_SCHEME_KEY, 1, "reader", {2}};

        g_autoptr(GBytes) file = btp_roster_format(roster);

        add_state_seed(file);
    }
}

static void check(GBytes *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(btp_roster) roster = btp_roster_parse(file, &error);

    g_assert(!roster == !!error);
    if (!roster)
        return;

    g_autoptr(GBytes) again = btp_roster_format(roster);
    btp_autosecret uint8_t *seed = btp_roster_open_seed(roster, host_key, NULL);

    g_assert(roster->fingers && g_bytes_equal(again, file));
    g_assert(!seed || btp_account_equal(&roster->account, &(btp_account){1000, "alice"}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_state_file(data, size, check);
    return 0;
}
