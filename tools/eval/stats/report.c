#include "eval/stats/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct btp_report {
    char *folder;
    GString *text;
    GError *first_error;
};

btp_report *btp_report_new(const char *folder, GError **error)
{
    if (folder && g_mkdir_with_parents(folder, 0777) != 0) {
        int cause = errno;
        g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(cause), "cannot make %s: %s",
                    folder, g_strerror(cause));
        return NULL;
    }
    btp_report *report = g_new(btp_report, 1);
    *report = (btp_report){.folder = g_strdup(folder), .text = g_string_new(NULL)};
    return report;
}

void btp_report_free(btp_report *report)
{
    if (!report)
        return;
    g_free(report->folder);
    g_string_free(report->text, true);
    g_clear_error(&report->first_error);
    g_free(report);
}

static void emit(btp_report *report, const char *before, const char *text, const char *after)
{
    g_autoptr(GString) line = g_string_new(before);
    for (const char *c = text; *c; c++) {
        if (strchr("\\|<*`[", *c))
            g_string_append_c(line, '\\');
        if (*c == '\t')
            g_string_append(line, " | ");
        else
            g_string_append_c(line, g_ascii_iscntrl(*c) ? ' ' : *c);
    }
    g_string_append(line, after);
    g_string_append(report->text, line->str);
    fputs(line->str, stdout);
    fflush(stdout);
}

void btp_report_table(btp_report *report, const char *title, const char *columns)
{
    emit(report, report->text->len > 0 ? "\n## " : "## ", title, "\n\n");
    emit(report, "| ", columns, " |\n|---");
    for (const char *tab = strchr(columns, '\t'); tab; tab = strchr(tab + 1, '\t'))
        emit(report, "|---", "", "");
    emit(report, "|\n", "", "");
}

void btp_report_row(btp_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cells = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    emit(report, "| ", cells, " |\n");
}

void btp_report_note(btp_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    emit(report, "\n", text, "\n");
}

void btp_report_plot(btp_report *report, const char *name, const btp_plot *plot)
{
    if (!report->folder || report->first_error)
        return;
    g_autofree char *path = g_strdup_printf("%s/%s.svg", report->folder, name);
    btp_plot_save(plot, path, &report->first_error);
}

bool btp_report_finish(btp_report *report, GError **error)
{
    if (report->first_error) {
        g_propagate_error(error, g_steal_pointer(&report->first_error));
        return false;
    }
    if (!report->folder)
        return true;
    g_autofree char *path = g_build_filename(report->folder, "tables.md", NULL);
    return g_file_set_contents(path, report->text->str, -1, error);
}
