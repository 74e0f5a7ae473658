#include "fuzz.h"

#include <glib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);

/* NULL when a saved finding is being replayed. */
static const char *corpus;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    for (int i = 1; i < *argc && !corpus; i++) {
        const char *argument = (*argv)[i];

        if (argument[0] != '-' && g_mkdir_with_parents(argument, 0777) == 0)
            corpus = argument;
    }
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    btp_fuzz_setup();
    return 0;
}

void btp_fuzz_add_seed(const void *data, size_t size)
{
    static int count;
    g_autoptr(GError) error = NULL;

    if (!corpus)
        return;

    g_autofree char *path = g_strdup_printf("%s/seed-%d", corpus, ++count);

    g_file_set_contents(path, data, (gssize)size, &error);
    g_assert_no_error(error);
}
