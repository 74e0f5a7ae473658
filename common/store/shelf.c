#include "store/shelf.h"

#include <sodium.h>

#include "store/area.h"

/* A hash, because the id itself is secret. */
btp_record_name btp_shelf_name(const btp_entry *entry)
{
    uint8_t hash[BTP_RECORD_NAME_BYTES];
    btp_record_name name;

    crypto_generichash(hash, sizeof hash, entry->id, sizeof entry->id, NULL, 0);
    sodium_bin2hex(name.text, sizeof name.text, hash, sizeof hash);
    return name;
}

btp_directory *btp_shelf_open(const btp_store *store, uid_t uid, btp_opening opening,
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
    btp_record_name name = btp_shelf_name(entry);
    g_autoptr(btp_directory) shelf =
        btp_shelf_open(store, roster->account.uid, BTP_EXISTING, error);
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
    btp_record_name name = btp_shelf_name(entry);
    g_autoptr(btp_directory) shelf = btp_shelf_open(store, roster->account.uid, BTP_CREATE, error);
    g_autoptr(GBytes) record = btp_record_seal(seed, &roster->account, entry, template);

    return shelf && btp_directory_write(shelf, name.text, record, error);
}
