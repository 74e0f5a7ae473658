#pragma once

#include "reader/reader.h"

/* Sets the error's usual sentence, and after it `detail` unless that is NULL or empty. Gives false.
 */
bool btp_reader_fail(GError **error, btp_reader_error code, const char *detail);
