#include "store/store.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/area.h"

static bool find_root(btp_store *store, const char *root, GError **error)
{
    struct stat status;
    mode_t callers_mask = umask(0);

    umask(callers_mask);
    store->root = realpath(root, NULL);
    if (!store->root || stat(store->root, &status) != 0)
        return btp_fail_errno(error, "use", root);
    if (!S_ISDIR(status.st_mode))
        return btp_fail(error, IO, "%s is not a directory", root);

    store->scratch = strcmp(store->root, "/") != 0;
    store->owner = store->scratch ? status.st_uid : 0;
    store->group_may_write = store->scratch && !(callers_mask & S_IWGRP);
    if (geteuid() == 0 || geteuid() == store->owner)
        return true;
    if (store->scratch)
        return btp_fail(error, DENIED, "%s belongs to another user", root);
    return btp_fail(error, DENIED, "only root may use the system's fingerprint store");
}

btp_store *btp_store_open(const char *root, GError **error)
{
    g_autoptr(btp_store) store = g_new0(btp_store, 1);

    if (sodium_init() < 0)
        g_error("cannot start libsodium");
    return find_root(store, root ? root : "/", error) ? g_steal_pointer(&store) : NULL;
}

void btp_store_free(btp_store *store)
{
    free(store->root);
    g_free(store);
}

char *btp_store_run_directory(const btp_store *store, GError **error)
{
    g_autoptr(btp_directory) run = btp_area_open(store, BTP_AREA_RUN, BTP_CREATE, error);

    return run ? g_strdup(run->path) : NULL;
}
