#include "libsystemd.h"

#include <dlfcn.h>
#include <glib.h>

void *btp_libsystemd_function(const char *name)
{
    static void *library;

    if (!library)
        library = dlopen("libsystemd.so.0", RTLD_NOW);

    void *function = library ? dlsym(library, name) : NULL;

    if (!function)
        g_error("%s", dlerror());
    return function;
}
