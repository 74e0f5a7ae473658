/* btp-eval paper loggm-droba: the study's figures as tables, plots or JSON. */
#include "eval/cli.h"
#include "eval/commands.h"
#include "eval/json.h"
#include "eval/palm/study.h"

#define HEADLINE_N 255
#define LEFT_OUT "OrdinalCode and BOCV are left out."

static double retrieval_frr(const btp_palm_result *result)
{
    return 1 - (double)result->retrieval.owners_served / result->scores->genuine->len;
}

static double retrieval_far(const btp_palm_result *result)
{
    return (double)result->retrieval.strangers_served / result->scores->impostor->len;
}

static bool has_subspaces(const GArray *results)
{
    for (guint i = 0; i < results->len; i++)
        if (g_str_equal(g_array_index(results, btp_palm_result, i).method, "lda"))
            return true;
    return false;
}

static void tabulate_retrieval(btp_report *report, const GArray *results)
{
    btp_report_table(report, "Palms: keys retrieved by BCH decoding",
                     "Method\tCode (n, k, t)\tFRR %\tFAR %\tDecodings\tUnforeseen outcomes");
    for (guint i = 0; i < results->len; i++) {
        const btp_palm_result *result = &g_array_index(results, btp_palm_result, i);
        const btp_bch_shape code = result->retrieval.code;
        if (code.n)
            btp_report_row(report, "%s\t(%d, %d, %d)\t%.2f\t%.3f\t%d\t%d", result->method, code.n,
                           code.k, code.t, 100 * retrieval_frr(result), 100 * retrieval_far(result),
                           result->retrieval.decodings, result->retrieval.surprises);
    }
    btp_report_note(report,
                    "Every owner is decoded, and every stranger within 1.25 t bits. An "
                    "unforeseen outcome is a wrong key, or one that the count of bit errors "
                    "did not predict.");
}

static void plot_curves(btp_report *report, const GArray *results, bool droba)
{
    g_autoptr(btp_plot) plot =
        btp_plot_new(droba ? "Palms: LogGM and DROBA" : "Palms: the comparisons",
                     (btp_axis){"FAR (%)", true}, (btp_axis){"FRR (%)", true});

    for (guint i = 0; i < results->len; i++) {
        const btp_palm_result *result = &g_array_index(results, btp_palm_result, i);
        g_autofree char *name = g_strdup_printf("%s, n = %d", result->method, result->n);
        if (droba ? g_str_equal(result->method, "droba")
                  : result->n == 127 || result->n == BTP_COMPCODE_BITS)
            btp_plot_det(plot, name, result->scores);
    }
    btp_report_plot(report, droba ? "palms-droba" : "palms-comparisons", plot);
}

static void tabulate(btp_report *report, const GArray *results)
{
    btp_report_table(report, "Palms: LogGM and DROBA, and the paper's comparisons",
                     "Method\tn\tEER %\tBER threshold %\tKey bits\tFRR % at FAR 0.1%\t"
                     "BER threshold %\tKey bits\tMean genuine BER %");
    for (guint i = 0; i < results->len; i++) {
        const btp_palm_result *result = &g_array_index(results, btp_palm_result, i);
        btp_report_row(report, "%s\t%d\t%.2f\t%.1f\t%d\t%.2f\t%.1f\t%d\t%.1f", result->method,
                       result->n, 100 * result->eer, 100 * result->at_eer.threshold,
                       result->at_eer.key_bits, 100 * result->frr_at_far,
                       100 * result->at_far.threshold, result->at_far.key_bits,
                       100 * result->genuine_ber);
    }
    const btp_scores *scores = g_array_index(results, btp_palm_result, 0).scores;
    btp_report_note(report, "%u genuine and %u impostor trials, over %d draws of samples. %s%s",
                    scores->genuine->len, scores->impostor->len, BTP_PALM_DRAWS, LEFT_OUT,
                    has_subspaces(results) ? ""
                                           : " So are PCA and LDA, which need at least 128 "
                                             "training palms of 3 images.");
    tabulate_retrieval(report, results);
    plot_curves(report, results, true);
    plot_curves(report, results, false);
}

bool btp_palm_report(btp_report *report, const char *train_folder, const char *test_folder,
                     GError **error)
{
    g_autoptr(GArray) results = btp_palm_study(train_folder, test_folder, 0, error);

    if (results)
        tabulate(report, results);
    return results != NULL;
}

static void describe_result(JsonObject *object, const btp_palm_result *result)
{
    json_object_set_string_member(object, "method", result->method);
    json_object_set_int_member(object, "n", result->n);
    btp_json_set_number(object, "eer_percent", 100 * result->eer);
    btp_json_set_number(object, "eer_ber_threshold_percent", 100 * result->at_eer.threshold);
    json_object_set_int_member(object, "eer_key_bits", result->at_eer.key_bits);
    btp_json_set_number(object, "low_far_frr_percent", 100 * result->frr_at_far);
    btp_json_set_number(object, "low_far_ber_threshold_percent", 100 * result->at_far.threshold);
    json_object_set_int_member(object, "low_far_key_bits", result->at_far.key_bits);
    btp_json_set_number(object, "genuine_ber_percent", 100 * result->genuine_ber);
    json_object_set_int_member(object, "genuine_trials", result->scores->genuine->len);
    json_object_set_int_member(object, "impostor_trials", result->scores->impostor->len);
    if (!result->retrieval.code.n)
        return;

    JsonObject *retrieval = btp_json_add_object(object, "retrieval");
    json_object_set_int_member(retrieval, "k", result->retrieval.code.k);
    json_object_set_int_member(retrieval, "t", result->retrieval.code.t);
    btp_json_set_number(retrieval, "frr_percent", 100 * retrieval_frr(result));
    btp_json_set_number(retrieval, "far_percent", 100 * retrieval_far(result));
    json_object_set_int_member(retrieval, "decodings", result->retrieval.decodings);
    json_object_set_int_member(retrieval, "unforeseen", result->retrieval.surprises);
}

/* The paper's own method at length `n` is the object, and the other rows are its comparisons. */
static void print_json(const GArray *results, int n)
{
    g_autoptr(JsonObject) root = json_object_new();
    JsonArray *comparisons = json_array_new();

    for (guint i = 0; i < results->len; i++) {
        const btp_palm_result *result = &g_array_index(results, btp_palm_result, i);
        const bool headline = result->n == n && g_str_equal(result->method, "droba");
        JsonObject *object = headline ? root : json_object_new();

        describe_result(object, result);
        if (!headline)
            json_array_add_object_element(comparisons, object);
    }
    json_object_set_array_member(root, "comparisons", comparisons);
    json_object_set_string_member(root, "note", LEFT_OUT);
    btp_json_print(root);
}

static int run(const char *train, const char *test, int n, bool json, const char *out)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(btp_report) report = btp_report_new(out, &error);
    g_autoptr(GArray) results = report ? btp_palm_study(train, test, n, &error) : NULL;

    if (!results)
        return btp_cli_fail(error);
    if (json)
        print_json(results, n ? n : HEADLINE_N);
    else
        tabulate(report, results);
    return btp_report_finish(report, &error) ? EXIT_SUCCESS : btp_cli_fail(error);
}

int btp_command_loggm_droba(int argc, char **argv)
{
    g_autofree char *train = NULL, *test = NULL, *out = NULL;
    int n = G_MININT;
    gboolean json = false;
    const GOptionEntry options[] = {
        {"train", 0, 0, G_OPTION_ARG_FILENAME, &train, "Palms to learn PCA and LDA from", "DIR"},
        {"test", 0, 0, G_OPTION_ARG_FILENAME, &test, "Palms to enrol and to probe with", "DIR"},
        {"length", 'n', 0, G_OPTION_ARG_INT, &n, "63, 127, 255, 511 or 1023 bits (all)", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object", NULL},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Save the tables and plots here", "DIR"},
        G_OPTION_ENTRY_NULL,
    };
    const btp_cli_syntax syntax = {
        .summary = "Runs the LogGM and DROBA paper's experiments on 128 x 128 palm images.",
        .options = options};

    if (!btp_cli_parse(&syntax, &argc, &argv))
        return BTP_CLI_USAGE;
    if (!train || !test)
        return btp_cli_usage_error("--train and --test are both needed");
    if (n != G_MININT && (n < 63 || !btp_bch_message_bits(n, 0)))
        return btp_cli_usage_error("-n must be 63, 127, 255, 511 or 1023");
    if (json && out)
        return btp_cli_usage_error("choose either --json or --out");
    return run(train, test, MAX(n, 0), json, out);
}
