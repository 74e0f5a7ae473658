/* The layout of the store. */
#pragma once

#include "store/directory.h"

typedef enum {
    BTP_AREA_ETC,       /* etc/btp */
    BTP_AREA_TEMPLATES, /* etc/btp/templates */
    BTP_AREA_STATE,     /* var/lib/btp */
    BTP_AREA_SEEDS,     /* var/lib/btp/seeds */
    BTP_AREA_TALLIES,   /* var/lib/btp/tallies */
    BTP_AREA_RUN,       /* run/btp */
    BTP_AREA_COUNT,
} btp_area;

btp_directory *btp_area_open(const btp_store *store, btp_area area, btp_opening opening,
                             GError **error);

/* As in directory.h, for a file directly in an area. */
GBytes *btp_area_read(const btp_store *store, btp_area area, const char *name,
                      btp_exposure exposure, size_t limit, GError **error);
bool btp_area_write(const btp_store *store, btp_area area, const char *name, GBytes *contents,
                    GError **error);
bool btp_area_remove(const btp_store *store, btp_area area, const char *name, GError **error);
/* Names the file in an error from its parser. */
void btp_area_blame(const btp_store *store, btp_area area, const char *name, GError **error);

/* An account's files are named by its uid, in decimal. */
typedef struct {
    char text[sizeof "4294967295"];
} btp_uid_name;

btp_uid_name btp_name_uid(uid_t uid);
bool btp_parse_uid(const char *name, uid_t *uid);
/* The uids that have something in an area, in order. */
GArray *btp_area_list_uids(const btp_store *store, btp_area area, GError **error);
