#include "store/shelf.h"

#include <sodium.h>
#include <unistd.h>

#include "base/log.h"
#include "store/area.h"
#include "store/format.h"

#define NAME_HASH_SIZE 16

typedef struct {
    char text[2 * NAME_HASH_SIZE + 1];
} record_name;

/* A hash, because the id itself is secret. */
static record_name name_of(const btp_entry *entry)
{
    uint8_t hash[NAME_HASH_SIZE];
    record_name name;

    crypto_generichash(hash, sizeof hash, entry->id, sizeof entry->id, NULL, 0);
    sodium_bin2hex(name.text, sizeof name.text, hash, sizeof hash);
    return name;
}

static btp_directory *open_shelf(const btp_store *store, uid_t uid, btp_opening opening,
                                 GError **error)
{
    g_autoptr(btp_directory) all = btp_area_open(store, BTP_AREA_TEMPLATES, opening, error);
    btp_uid_name name = btp_name_uid(uid);

    return all ? btp_directory_enter(all, name.text, opening, 0700, error) : NULL;
}

GBytes *btp_shelf_load(const btp_store *store, const btp_roster *roster,
                       const uint8_t seed[BTP_SEED_SIZE], btp_finger finger, GError **error)
{
    const btp_entry *entry = &roster->entries[finger];
    record_name name = name_of(entry);
    g_autoptr(btp_directory) shelf = open_shelf(store, roster->account.uid, BTP_EXISTING, error);
    g_autoptr(GBytes) record =
        shelf ? btp_directory_read(shelf, name.text, BTP_READABLE, BTP_RECORD_MAX_SIZE, error)
              : NULL;

    if (!record)
        return NULL;

    g_autoptr(GBytes) template = btp_record_open(seed, &roster->account, entry, record, error);
    btp_template_header header;

    if (template && btp_template_peek(template, &header))
        return g_steal_pointer(&template);
    if (template)
        btp_fail(error, NEWER, "made with a newer model or scheme than this release has");
    g_prefix_error(error, "%s/%s: ", shelf->path, name.text);
    return NULL;
}

bool btp_shelf_save(const btp_store *store, const btp_roster *roster,
                    const uint8_t seed[BTP_SEED_SIZE], btp_finger finger, GBytes *template,
                    GError **error)
{
    const btp_entry *entry = &roster->entries[finger];
    record_name name = name_of(entry);
    g_autoptr(btp_directory) shelf = open_shelf(store, roster->account.uid, BTP_CREATE, error);
    g_autoptr(GBytes) record = btp_record_seal(seed, &roster->account, entry, template);

    return shelf && btp_directory_write(shelf, name.text, record, error);
}

static bool must_stay(const btp_directory *shelf, const char *name, const btp_roster *roster)
{
    BTP_FOR_EACH_FINGER (finger, roster->fingers) {
        record_name listed = name_of(&roster->entries[finger]);

        if (g_str_equal(name, listed.text))
            return true;
    }

    g_autoptr(GBytes) start = btp_directory_read(shelf, name, BTP_READABLE, BTP_HEADER_SIZE, NULL);

    return start && btp_record_is_newer(start);
}

/* `roster` is NULL to keep nothing. */
static bool sweep(const btp_store *store, uid_t uid, const btp_roster *roster, GError **error)
{
    GError *cause = NULL;
    g_autoptr(btp_directory) shelf = open_shelf(store, uid, BTP_EXISTING, &cause);

    if (!shelf)
        return btp_excuse_absence(cause, error);

    g_auto(GStrv) names = btp_directory_list(shelf, error);

    if (!names)
        return false;
    for (char **name = names; *name; name++) {
        if (!(roster && must_stay(shelf, *name, roster)) &&
            !btp_directory_remove(shelf, *name, error))
            return false;
    }
    /* This fails, harmlessly, unless the shelf is now empty. */
    rmdir(shelf->path);
    return true;
}

static void sweep_or_log(const btp_store *store, uid_t uid, const btp_roster *roster)
{
    g_autoptr(GError) error = NULL;

    if (!sweep(store, uid, roster, &error))
        btp_log(LOG_WARNING, "dead records of uid %u remain: %s", uid, error->message);
}

void btp_shelf_tidy(const btp_store *store, const btp_roster *roster)
{
    sweep_or_log(store, roster->account.uid, roster);
}

void btp_shelf_clear(const btp_store *store, uid_t uid)
{
    sweep_or_log(store, uid, NULL);
}
