#include "eval/rank_paper/vector_file.h"

#include <math.h>
#include <string.h>

#include "eval/cli.h"
#include "eval/rank_paper/csv.h"

enum {
    LABEL_COLUMNS = 2,
    MIN_VALUES = 2
};

typedef struct {
    int line;
    double impression;
    double values[];
} row;

typedef struct {
    btp_csv *csv;
    GPtrArray *first; /* the first row of data, whose empty columns all others must share */
    int first_line;
    GArray *columns;   /* the indexes of its filled cells */
    GTree *fingers;    /* from name to an array of rows */
    int point_line;    /* the last line with a decimal point */
    int comma_line;    /* the last line with a decimal comma */
    bool comma_proven; /* some comma cannot be a thousands separator */
} reader;

G_GNUC_PRINTF(3, 4) static bool refuse(GError **error, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(cause, -1);

    /* Cells are quoted in the message, and must not steer a terminal. */
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    g_set_error(error, BTP_TOOL_ERROR, 0, "line %d: %s", line, valid);
    return false;
}

/* NAN unless the whole cell is a finite decimal number. */
static double to_number(const char *cell)
{
    g_autoptr(GString) text = g_string_new(cell);
    char *end = NULL;

    g_string_replace(text, ",", ".", 0);
    g_string_replace(text, "\u2212", "-", 0);
    double value = g_ascii_strtod(text->str, &end);
    bool decimal = text->len > 0 && strspn(text->str, "0123456789+-.eE") == text->len;
    return decimal && *end == '\0' && isfinite(value) ? value : NAN;
}

static void note_decimal_mark(reader *file, const char *cell)
{
    if (strchr(cell, '.'))
        file->point_line = file->csv->line;
    if (strchr(cell, ',')) {
        file->comma_line = file->csv->line;
        file->comma_proven =
            file->comma_proven || !g_regex_match_simple("^\\D*[1-9]\\d?\\d?,\\d{3}$", cell, 0, 0);
    }
}

static const char *cell_at(const GPtrArray *cells, guint column)
{
    return column < cells->len ? cells->pdata[column] : "";
}

static const char *filled_cell(const reader *file, const GPtrArray *cells, guint index)
{
    return cell_at(cells, g_array_index(file->columns, guint, index));
}

/*
 * A title or a row of column names, which may be numbers in sequence. A damaged row of data must
 * not pass for one, so any other row with numbers for values is data.
 */
static bool is_heading(const reader *file, const GPtrArray *cells)
{
    if (file->columns->len < LABEL_COLUMNS + MIN_VALUES)
        return true;
    if (!isnan(to_number(filled_cell(file, cells, 1))))
        return false;

    double start = to_number(filled_cell(file, cells, LABEL_COLUMNS));
    for (guint i = LABEL_COLUMNS; i < file->columns->len; i++) {
        double value = to_number(filled_cell(file, cells, i));
        if (!isnan(value) && value != start + (i - LABEL_COLUMNS))
            return false;
    }
    return true;
}

/* Swapped labels, or an index column before them, would otherwise give a wrong rate silently. */
static bool check_heading(const reader *file, const GPtrArray *cells, GError **error)
{
    static const char *const labels[LABEL_COLUMNS] = {"finger", "impression"};

    for (guint i = 0; i < file->columns->len; i++)
        for (guint label = 0; label < LABEL_COLUMNS; label++)
            if (i != label && g_ascii_strcasecmp(filled_cell(file, cells, i), labels[label]) == 0)
                return refuse(error, file->csv->line,
                              "\"%s\" is out of place: the columns are finger, impression, values",
                              labels[label]);
    return true;
}

static void find_filled_columns(reader *file, const GPtrArray *cells)
{
    g_array_set_size(file->columns, 0);
    for (guint column = 0; column < cells->len; column++)
        if (*cell_at(cells, column))
            g_array_append_val(file->columns, column);
}

static bool check_columns(const reader *file, const GPtrArray *cells, GError **error)
{
    if (cells->len > LABEL_COLUMNS + BTP_RANK_MAX_DIMENSION)
        return refuse(error, file->csv->line, "more than %d values", BTP_RANK_MAX_DIMENSION);
    for (guint column = 0; column < MAX(cells->len, file->first->len); column++) {
        bool filled = *cell_at(cells, column);
        if (filled != (*cell_at(file->first, column) != '\0'))
            return refuse(error, file->csv->line, "column %u is %s, but %s on line %d", column + 1,
                          filled ? "filled" : "empty or missing",
                          filled ? "empty or missing" : "filled", file->first_line);
    }
    return true;
}

static row *parse_row(reader *file, const GPtrArray *cells, GError **error)
{
    g_autofree row *parsed =
        g_malloc0(sizeof(row) + (file->columns->len - LABEL_COLUMNS) * sizeof(double));

    parsed->line = file->csv->line;
    for (guint i = 1; i < file->columns->len; i++) {
        const char *cell = filled_cell(file, cells, i);
        double value = to_number(cell);

        if (isnan(value) || (i == 1 && value != floor(value))) {
            refuse(error, parsed->line, "column %u holds \"%.40s\", which is not %s",
                   g_array_index(file->columns, guint, i) + 1, cell,
                   i == 1 ? "an impression's number" : "a number");
            return NULL;
        }
        note_decimal_mark(file, cell);
        *(i == 1 ? &parsed->impression : &parsed->values[i - LABEL_COLUMNS]) = value;
    }
    return g_steal_pointer(&parsed);
}

static bool add_row(reader *file, const GPtrArray *cells, GError **error)
{
    row *parsed = check_columns(file, cells, error) ? parse_row(file, cells, error) : NULL;
    if (!parsed)
        return false;

    const char *name = filled_cell(file, cells, 0);
    GPtrArray *rows = g_tree_lookup(file->fingers, name);
    if (!rows) {
        rows = g_ptr_array_new_with_free_func(g_free);
        g_tree_insert(file->fingers, g_strdup(name), rows);
    }
    guint place = 0;
    while (place < rows->len && ((row *)rows->pdata[place])->impression <= parsed->impression)
        place++;
    g_ptr_array_insert(rows, (int)place, parsed);

    const row *before = place > 0 ? rows->pdata[place - 1] : NULL;
    if (before && before->impression == parsed->impression)
        return refuse(error, parsed->line, "finger \"%.40s\", impression %g is also on line %d",
                      name, parsed->impression, before->line);
    if (rows->len > BTP_VECTOR_FILE_MAX_IMPRESSIONS ||
        g_tree_nnodes(file->fingers) > BTP_VECTOR_FILE_MAX_FINGERS)
        return refuse(error, parsed->line, "past the limit of %d fingers with %d impressions each",
                      BTP_VECTOR_FILE_MAX_FINGERS, BTP_VECTOR_FILE_MAX_IMPRESSIONS);
    if (file->point_line && file->comma_line)
        return refuse(error, file->comma_line,
                      "a number has a comma, but line %d has a decimal point; use one decimal mark "
                      "and no thousands separator",
                      file->point_line);
    return true;
}

static bool read_rows(reader *file, GError **error)
{
    for (;;) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(GPtrArray) cells = btp_csv_next(file->csv, &failure);

        if (failure) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!cells)
            return true;
        if (!file->first) {
            find_filled_columns(file, cells);
            file->first_line = file->csv->line;
            file->first = is_heading(file, cells) ? NULL : g_ptr_array_ref(cells);
        }
        if (!(file->first ? add_row(file, cells, error) : check_heading(file, cells, error)))
            return false;
    }
}

static btp_vectors *test_impressions(const reader *file, int *left_out, GError **error)
{
    if (g_tree_nnodes(file->fingers) < 2) {
        g_set_error(error, BTP_TOOL_ERROR, 0,
                    "needs rows of finger,impression,values... (two values or more) for at least "
                    "two fingers, and has them for %d",
                    g_tree_nnodes(file->fingers));
        return NULL;
    }
    if (file->comma_line && !file->comma_proven) {
        refuse(error, file->comma_line, "a comma may mark decimals or thousands; use points");
        return NULL;
    }

    g_autoptr(btp_vectors) vectors = btp_vectors_new((int)file->columns->len - LABEL_COLUMNS);
    int finger = 0;
    *left_out = 0;
    for (GTreeNode *node = g_tree_node_first(file->fingers); node; node = g_tree_node_next(node)) {
        const GPtrArray *rows = g_tree_node_value(node);
        guint skip = rows->len > BTP_PAPER_TEST_IMPRESSIONS ? BTP_PAPER_TRAINING_IMPRESSIONS : 0;

        /* Most likely a mistyped name, a total, or a heading made of numbers. */
        if (rows->len == 1) {
            refuse(error, ((row *)rows->pdata[0])->line, "finger \"%.40s\" has no other impression",
                   (const char *)g_tree_node_key(node));
            return NULL;
        }
        for (guint i = skip; i < rows->len; i++)
            btp_vectors_add(vectors, finger, ((row *)rows->pdata[i])->values);
        *left_out += (int)skip;
        finger++;
    }
    return g_steal_pointer(&vectors);
}

static int by_name(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strverscmp(a, b);
}

btp_vectors *btp_vector_file_load(const char *path, int *left_out, GError **error)
{
    g_autoptr(btp_csv) csv = btp_csv_open(path, error);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(guint));
    g_autoptr(GTree) fingers =
        g_tree_new_full(by_name, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    reader file = {.csv = csv, .columns = columns, .fingers = fingers};
    btp_vectors *vectors =
        csv && read_rows(&file, error) ? test_impressions(&file, left_out, error) : NULL;

    g_clear_pointer(&file.first, g_ptr_array_unref);
    if (!vectors) {
        g_autofree char *name = g_filename_display_name(path);
        g_prefix_error(error, "%s: ", name);
    }
    return vectors;
}
