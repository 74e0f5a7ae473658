#include "base/harden.h"

#include <glib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

bool btp_harden_process(void)
{
    const struct rlimit none = {0, 0};
    const struct rlimit unlimited = {RLIM_INFINITY, RLIM_INFINITY};

    if (prctl(PR_SET_DUMPABLE, 0) != 0 || setrlimit(RLIMIT_CORE, &none) != 0)
        g_error("cannot turn off core dumps");

    /*
     * Under a finite limit, locking future pages would make some later allocation fail. With a
     * limit of zero, mlockall succeeds only for a process that no limit binds.
     */
    if (setrlimit(RLIMIT_MEMLOCK, &unlimited) != 0 && setrlimit(RLIMIT_MEMLOCK, &none) != 0)
        return false;
    return mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) == 0;
}
