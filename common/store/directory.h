/*
 * The store's only access to files. From the product's own directories downwards, no symbolic link
 * is followed, and each owner and mode is checked on the open descriptor.
 */
#pragma once

#include "store/store.h"

typedef enum {
    BTP_EXISTING, /* or fail as ABSENT */
    BTP_CREATE,
} btp_opening;

/* What other users may do with a file that is to be trusted. */
typedef enum {
    BTP_READABLE,
    BTP_PRIVATE,
} btp_exposure;

typedef struct {
    const btp_store *store;
    char *path; /* for messages */
    int fd;
} btp_directory;

/* One of the system's directories, such as "var/lib", which is taken on trust. */
btp_directory *btp_directory_open(const btp_store *store, const char *name, btp_opening opening,
                                  GError **error);
/* `mode` is for a directory that has to be created. */
btp_directory *btp_directory_enter(const btp_directory *parent, const char *name,
                                   btp_opening opening, mode_t mode, GError **error);
void btp_directory_free(btp_directory *directory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_directory, btp_directory_free)

/* A descriptor of a checked, regular file, or -1. */
int btp_directory_open_file(const btp_directory *directory, const char *name, int flags,
                            btp_exposure exposure, GError **error);
/* Stops one byte past `limit`, so that the parser sees the excess. The bytes are wiped when freed.
 */
GBytes *btp_directory_read(const btp_directory *directory, const char *name, btp_exposure exposure,
                           size_t limit, GError **error);
/* Atomic and durable, under the caller's lock. After a failure, the file is the old or the new. */
bool btp_directory_write(const btp_directory *directory, const char *name, GBytes *contents,
                         GError **error);
/*
 * The same for at most one sector, and several times quicker: a sound file of that size is written
 * in place, which needs no journal commit. Disks write a sector whole or not at all; the contents
 * must carry a checksum in case one does not.
 */
bool btp_directory_write_sector(const btp_directory *directory, const char *name, GBytes *contents,
                                GError **error);
/* Durable. Takes any interrupted write of the file with it, and does not mind absence. */
bool btp_directory_remove(const btp_directory *directory, const char *name, GError **error);
GStrv btp_directory_list(const btp_directory *directory, GError **error);
