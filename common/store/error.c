#include "store/error.h"

#include <errno.h>

G_DEFINE_QUARK(btp_store_error, btp_store_error)

void btp_set_errno_error(GError **error, const char *action, const char *path)
{
    int cause = errno;
    btp_store_error code = cause == EACCES ? BTP_STORE_ERROR_DENIED : BTP_STORE_ERROR_IO;

    g_set_error(error, BTP_STORE_ERROR, (int)code, "cannot %s %s: %s", action, path,
                g_strerror(cause));
}

bool btp_excuse_absence(GError *cause, GError **error)
{
    if (!btp_error_is(cause, ABSENT)) {
        g_propagate_error(error, cause);
        return false;
    }
    g_error_free(cause);
    return true;
}
