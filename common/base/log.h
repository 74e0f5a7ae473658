/* The audit log: syslog's authpriv facility. It never holds a score, a feature or an image. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <syslog.h>

/* `program` must outlive the process. With `also_stderr`, each line is copied there. */
void btp_log_open(const char *program, bool also_stderr);
/* One line, at a syslog priority. The whole of it is escaped, so pass names as they are. */
void btp_log(int priority, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Makes text safe for a log or a terminal: control and formatting characters and bytes that are
 * not UTF-8 become \xNN. Free with g_free.
 */
char *btp_escape(const char *text);
