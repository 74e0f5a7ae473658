#pragma once

#include <glib.h>

/* Where the running program lies, and so its helpers, whether installed or not. Free with g_free.
 */
char *btp_program_directory(GError **error);
