/* btp-eval tail: what score files say of false accepts too rare to count, and their plots. */
#include <math.h>
#include <string.h>

#include "eval/cli.h"
#include "eval/commands.h"
#include "eval/stats/report.h"
#include "eval/stats/tail.h"

enum {
    FIELDS = 5,
    FITS = 1001,
    FEWEST_IMPOSTORS = 2000,
    HISTOGRAM_BINS = 80
};

typedef struct {
    char *name;
    btp_scores *scores;
    GArray *impostors;
    GHashTable *fingers; /* name to number */
} group;

static void group_clear(group *each)
{
    g_free(each->name);
    btp_scores_free(each->scores);
    g_array_unref(each->impostors);
    g_hash_table_unref(each->fingers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(group, group_clear)

/* A finger and its mirror image get one number. */
static int finger_number(group *each, const char *name)
{
    size_t length = strlen(name) - (g_str_has_suffix(name, "-mirrored") ? strlen("-mirrored") : 0);
    g_autofree char *plain = g_strndup(name, length);
    int next = (int)g_hash_table_size(each->fingers);

    if (!g_hash_table_contains(each->fingers, plain))
        g_hash_table_insert(each->fingers, g_strdup(plain), g_memdup2(&next, sizeof next));
    return *(int *)g_hash_table_lookup(each->fingers, plain);
}

static bool add_trial(group *each, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", 0);
    char *underscore = g_strv_length(fields) == FIELDS ? strrchr(fields[2], '_') : NULL, *end;

    if (!underscore)
        return false;
    *underscore = '\0';

    btp_impostor_trial trial = {g_ascii_strtod(fields[3], &end), finger_number(each, fields[0]),
                                finger_number(each, fields[2])};

    if (*end || end == fields[3] || !(trial.score < INFINITY))
        return false;
    if (g_str_equal(fields[0], fields[2]))
        btp_scores_add(each->scores, true, trial.score);
    if (trial.enrolled != trial.probe) {
        btp_scores_add(each->scores, false, trial.score);
        g_array_append_val(each->impostors, trial);
    }
    return true;
}

static bool read_group(group *each, const char *path, GError **error)
{
    g_autoptr(GIOChannel) file = g_io_channel_new_file(path, "r", error);

    for (int number = 1; file; number++) {
        g_autofree char *line = NULL;

        if (g_io_channel_read_line(file, &line, NULL, NULL, error) != G_IO_STATUS_NORMAL)
            break;
        if (*g_strchomp(line) && !add_trial(each, line)) {
            g_set_error(error, BTP_TOOL_ERROR, 0, "line %d is not as accuracy --scores writes it",
                        number);
            break;
        }
    }
    if (!*error && (each->impostors->len < FEWEST_IMPOSTORS || each->scores->genuine->len == 0))
        g_set_error(error, BTP_TOOL_ERROR, 0, "a fit needs a genuine trial and %d impostor trials",
                    FEWEST_IMPOSTORS);
    g_prefix_error(error, "%s: ", path);
    return !*error;
}

static void report_tail(btp_report *report, const group *each, double threshold)
{
    g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(double));
    btp_tail fits[FITS];

    btp_tail_fit(each->impostors, (int)g_hash_table_size(each->fingers), fits, FITS);
    for (int i = 1; i < FITS; i++)
        if (fits[i].decay > 0)
            g_array_append_vals(rates, &(double){btp_tail_rate(fits[i], threshold)}, 1);
    btp_report_row(report, "%s\t%u\t%u\t%.2f\t%.2f\t%.2f\t%.1e\t%.1e to %.1e", each->name,
                   g_hash_table_size(each->fingers), each->impostors->len,
                   btp_quantile(each->scores->impostor, 1), btp_tail_threshold(fits[0], 1e-5),
                   btp_tail_threshold(fits[0], 1e-6), btp_tail_rate(fits[0], threshold),
                   rates->len ? btp_quantile(rates, 0.05) : NAN,
                   rates->len ? btp_quantile(rates, 0.95) : NAN);
}

static void plot_scores(btp_report *report, const group *each, double threshold)
{
    g_autofree char *name = g_strconcat("scores-", each->name, NULL);
    g_autoptr(btp_plot) plot =
        btp_plot_new(each->name, (btp_axis){"Score", false}, (btp_axis){"Trials, %", true});
    double width = MAX(btp_quantile(each->scores->genuine, 1), threshold) / HISTOGRAM_BINS;

    btp_plot_histogram(plot, "Genuine", each->scores->genuine, width);
    btp_plot_histogram(plot, "Impostor", each->scores->impostor, width);
    btp_plot_mark(plot, "Threshold", threshold);
    btp_report_plot(report, name, plot);
}

static bool report_groups(btp_report *report, char **paths, double threshold, GError **error)
{
    g_autoptr(btp_plot) det =
        btp_plot_new("Errors at each threshold", (btp_axis){"False accepts, %", true},
                     (btp_axis){"False rejects, %", true});

    btp_report_table(report, "The impostors' tail",
                     "Scores\tFingers\tImpostor trials\tHighest\tFor 1e-5\tFor 1e-6\t"
                     "Rate at the threshold\t90% interval");
    for (char **path = paths; *path; path++) {
        g_auto(group) each = {g_filename_display_basename(*path), btp_scores_new(),
                              g_array_new(FALSE, FALSE, sizeof(btp_impostor_trial)),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};

        g_strdelimit(each.name, ".\t\n", '\0');
        if (!read_group(&each, *path, error))
            return false;
        report_tail(report, &each, threshold);
        plot_scores(report, &each, threshold);
        btp_plot_det(det, each.name, each.scores);
    }
    btp_report_plot(report, "det", det);
    return btp_report_finish(report, error);
}

int btp_command_tail(int argc, char **argv)
{
    g_autofree char *out = NULL;
    double threshold = NAN;
    const GOptionEntry options[] = {
        {"threshold", 0, 0, G_OPTION_ARG_DOUBLE, &threshold, "The score that is accepted", "SCORE"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the table and plots here", "DIR"},
        G_OPTION_ENTRY_NULL,
    };
    const btp_cli_syntax syntax = {"Fits the impostors' tail in each file from accuracy --scores.",
                                   "FILE...", 1, G_MAXINT, options};

    if (!btp_cli_parse(&syntax, &argc, &argv))
        return BTP_CLI_USAGE;
    if (!(threshold > 0 && isfinite(threshold)))
        return btp_cli_usage_error("--threshold must be given, and above zero");

    g_autoptr(GError) error = NULL;
    g_autoptr(btp_report) report = btp_report_new(out, &error);

    return report && report_groups(report, argv + 1, threshold, &error) ? EXIT_SUCCESS
                                                                        : btp_cli_fail(error);
}
