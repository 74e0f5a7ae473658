/* Markdown tables on standard output and, given a folder, in its tables.md beside the plots. */
#pragma once

#include "eval/stats/plot.h"

typedef struct btp_report btp_report;

/* Makes the folder if need be. With a NULL folder, nothing is saved. */
btp_report *btp_report_new(const char *folder, GError **error);
void btp_report_free(btp_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_report, btp_report_free)

/* Columns, and a row's cells, are separated by tabs. */
void btp_report_table(btp_report *report, const char *title, const char *columns);
void btp_report_row(btp_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A paragraph under the table. */
void btp_report_note(btp_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Saves NAME.svg. */
void btp_report_plot(btp_report *report, const char *name, const btp_plot *plot);

/* Saves the tables. False if they or any plot could not be written. */
bool btp_report_finish(btp_report *report, GError **error) G_GNUC_WARN_UNUSED_RESULT;
