#include "eval/rank_paper/csv.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "eval/cli.h"

/* Reads rather than asks for the size, which a pipe or a device does not have. */
static char *read_bytes(const char *path, size_t *size, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        g_set_error_literal(error, BTP_TOOL_ERROR, 0, g_strerror(errno));
        return NULL;
    }
    g_autofree char *bytes = g_malloc(BTP_CSV_MAX_BYTES + 2);
    *size = fread(bytes, 1, BTP_CSV_MAX_BYTES + 1, file);
    int cause = ferror(file) ? errno : 0;
    fclose(file);

    if (cause != 0) {
        g_set_error_literal(error, BTP_TOOL_ERROR, 0, g_strerror(cause));
        return NULL;
    }
    if (*size > BTP_CSV_MAX_BYTES) {
        g_set_error(error, BTP_TOOL_ERROR, 0, "larger than %d MiB", BTP_CSV_MAX_BYTES >> 20);
        return NULL;
    }
    bytes[*size] = '\0';
    return g_steal_pointer(&bytes);
}

/* Other encodings need no converting: they agree with ASCII, and names are only compared. */
static char *read_text(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *text = read_bytes(path, &size, error);

    if (text && (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff"))) {
        g_autofree char *wide = g_steal_pointer(&text);
        text = g_convert(wide, (gssize)size, "UTF-8", "UTF-16", NULL, &size, error);
    }
    if (text && strlen(text) != size) {
        g_set_error(error, BTP_TOOL_ERROR, 0,
                    "not a text file (byte %zu is NUL); save it as CSV, in UTF-8", strlen(text));
        return NULL;
    }
    return g_steal_pointer(&text);
}

/* Decimal commas can rival the true separator in number, but cannot double it. */
static char find_separator(const char *text)
{
    size_t counts[256] = {0};
    for (const char *c = text; *c; c++)
        counts[(guchar)*c]++;
    guchar other = counts['\t'] > counts[';'] ? '\t' : ';';
    return (char)(2 * counts[other] > counts[','] ? other : ',');
}

btp_csv *btp_csv_open(const char *path, GError **error)
{
    char *text = read_text(path, error);
    if (!text)
        return NULL;
    btp_csv *csv = g_new(btp_csv, 1);
    *csv = (btp_csv){
        .text = text,
        .at = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text,
        .separator = find_separator(text),
        .next_line = 1,
    };
    return csv;
}

void btp_csv_free(btp_csv *csv)
{
    if (csv)
        g_free(csv->text);
    g_free(csv);
}

/* The next character, with every kind of line end as '\n'. It stays at the end of the text. */
static char take(btp_csv *csv)
{
    char c = *csv->at;
    if (c != '\0')
        csv->at += c == '\r' && csv->at[1] == '\n' ? 2 : 1;
    if (c != '\r' && c != '\n')
        return c;
    csv->next_line++;
    return '\n';
}

/* Takes the rest of a quoted cell. False when the quote is never closed. */
static bool take_quoted(btp_csv *csv, GString *cell)
{
    for (char c = take(csv); c != '\0'; c = take(csv)) {
        if (c == '"' && *csv->at != '"')
            return true;
        g_string_append_c(cell, c == '"' ? take(csv) : c);
    }
    return false;
}

static bool take_row(btp_csv *csv, GPtrArray *cells)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    guint filled = 0;
    char c = 0;

    do {
        c = take(csv);
        if (c == csv->separator || c == '\n' || c == '\0') {
            g_string_replace(cell, "\u00a0", " ", 0);
            g_ptr_array_add(cells, g_strdup(g_strstrip(cell->str)));
            filled = *cell->str ? cells->len : filled;
            g_string_truncate(cell, 0);
        } else if (c == '"' && cell->len == 0) {
            if (!take_quoted(csv, cell))
                return false;
        } else if (c != ' ' || cell->len > 0) {
            g_string_append_c(cell, c);
        }
    } while (c != '\n' && c != '\0');
    g_ptr_array_set_size(cells, (int)filled);
    return true;
}

GPtrArray *btp_csv_next(btp_csv *csv, GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

    while (*csv->at) {
        csv->line = csv->next_line;
        if (!take_row(csv, cells)) {
            g_set_error(error, BTP_TOOL_ERROR, 0, "line %d: a quote is never closed", csv->line);
            return NULL;
        }
        if (cells->len > 0)
            return g_steal_pointer(&cells);
    }
    return NULL;
}
