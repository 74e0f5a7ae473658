/* CSV as spreadsheets save it: commas, semicolons or tabs, quotes, any line end, a BOM. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define BTP_CSV_MAX_BYTES (64 << 20)

typedef struct {
    char *text;
    const char *at;
    char separator;
    int next_line;
    int line; /* on which the row last read begins */
} btp_csv;

/* Errors name the cause, and leave naming the file to the caller. */
btp_csv *btp_csv_open(const char *path, GError **error);
void btp_csv_free(btp_csv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_csv, btp_csv_free)

/*
 * The next row that is not blank, as strings, trimmed and without trailing empty cells. NULL at the
 * end, and on an error.
 */
GPtrArray *btp_csv_next(btp_csv *csv, GError **error);
