#include "scratch.h"

#include <ftw.h>
#include <stdio.h>

#include "store/enrol.h"
#include "store/keygen.h"
#include "store/tally.h"

/* No NSS source has these, which is how a deleted account looks. */
const btp_account alice = {3000000001U, "btp test alice"};
const btp_account bob = {3000000002U, "btp test bob"};

scratch *scratch_new(void)
{
    /* In memory: thousands of stores come and go, and a disk's journal would set the pace. */
    char root[] = "/dev/shm/btp-XXXXXX";
    scratch *place = g_new(scratch, 1);

    umask(022);
    g_assert_nonnull(g_mkdtemp(root));
    place->store = btp_store_open(root, NULL);
    place->config = btp_config_parse("", 0, NULL);
    g_assert_true(place->store && place->store->scratch);
    return place;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

void scratch_free(scratch *place)
{
    g_assert_no_errno(nftw(place->store->root, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
    btp_config_free(place->config);
    btp_store_free(place->store);
    g_free(place);
}

char *scratch_path(const scratch *place, const char *relative)
{
    return g_build_filename(place->store->root, relative, NULL);
}

GPtrArray *scratch_records(const scratch *place, const btp_account *account)
{
    g_autofree char *shelf =
        g_strdup_printf("%s/etc/btp/templates/%u", place->store->root, account->uid);
    g_autoptr(GDir) directory = g_dir_open(shelf, 0, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const char *name;

    while (directory && (name = g_dir_read_name(directory)))
        g_ptr_array_add(paths, g_build_filename(shelf, name, NULL));
    return paths;
}

GBytes *scratch_read(const char *path)
{
    char *bytes;
    size_t size;

    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

void scratch_write(const char *path, GBytes *contents)
{
    g_autofree char *parent = g_path_get_dirname(path);

    g_assert_no_errno(g_mkdir_with_parents(parent, 0700));
    g_assert_true(g_file_set_contents_full(path, g_bytes_get_data(contents, NULL),
                                           (gssize)g_bytes_get_size(contents),
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

bool scratch_enrol(const scratch *place, const btp_account *account, btp_finger finger,
                   btp_scheme scheme, uint8_t print, GError **error)
{
    static btp_mosaic mosaic;
    const btp_enrol_request request = {*account, finger, scheme, SCRATCH_READER};
    g_autoptr(btp_host_key) key = btp_host_key_provide(place->store, place->config, error);
    g_autofree btp_reader_traits *known = NULL;

    mosaic.count = print;
    return key && btp_enrol_prepare(place->store, key, &request, &known, error) &&
           btp_enrol_commit(place->store, key, &request, &mosaic, error);
}

btp_login *scratch_begin(const scratch *place, const btp_account *account, GError **error)
{
    g_autoptr(btp_login) login =
        btp_login_begin(place->store, place->config, account, "login", error);

    if (!login || !btp_login_load(login, error) ||
        !btp_login_use_reader(login, SCRATCH_READER, error))
        return NULL;
    return g_steal_pointer(&login);
}

btp_attempt_result scratch_touch(btp_login *login, uint8_t print, btp_attempt *attempt,
                                 GError **error)
{
    btp_attempt ignored;

    return btp_login_try(login, &(btp_image){1, 1, &print}, attempt ? attempt : &ignored, error);
}

btp_attempt_result scratch_login(const scratch *place, const btp_account *account, uint8_t print,
                                 GError **error)
{
    g_autoptr(btp_login) login = scratch_begin(place, account, error);

    return login ? scratch_touch(login, print, NULL, error) : BTP_ATTEMPT_REFUSED;
}

unsigned scratch_misses(const scratch *place, const btp_account *account)
{
    g_autoptr(GError) error = NULL;
    btp_tally_state state;

    btp_tally_status(place->store, account->uid, &state, &error);
    g_assert_no_error(error);
    return state.tally.misses;
}
