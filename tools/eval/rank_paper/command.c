/* btp-eval paper rank-hash */
#include <stdio.h>

#include "eval/cli.h"
#include "eval/commands.h"
#include "eval/json.h"
#include "eval/rank_paper/experiments.h"
#include "eval/rank_paper/vector_file.h"

#define MAX_SYMBOLS (1 << 28)

typedef struct {
    btp_rank_shape shape;
    guint vectors;
    int left_out;
    guint genuine;
    guint impostor;
    double each[BTP_PAPER_SEEDS];
    double lost;
    double unhashed;
    double genuine_token;
} outcome;

static void print_json(const outcome *result)
{
    g_autoptr(JsonObject) object = json_object_new();
    JsonArray *each = json_array_new();

    btp_json_set_number(object, "eer_percent", 100 * result->lost);
    for (int round = 0; round < BTP_PAPER_SEEDS; round++)
        json_array_add_double_element(each, 100 * result->each[round]);
    json_object_set_array_member(object, "eer_percent_by_seed", each);
    btp_json_set_number(object, "genuine_token_eer_percent", 100 * result->genuine_token);
    btp_json_set_number(object, "unhashed_eer_percent", 100 * result->unhashed);
    json_object_set_int_member(object, "m", result->shape.m);
    json_object_set_int_member(object, "k", result->shape.k);
    json_object_set_int_member(object, "p", result->shape.p);
    json_object_set_int_member(object, "dimension", result->shape.dimension);
    json_object_set_int_member(object, "vectors", result->vectors);
    json_object_set_int_member(object, "training_rows_left_out", result->left_out);
    json_object_set_int_member(object, "genuine_trials", result->genuine);
    json_object_set_int_member(object, "impostor_trials", result->impostor);
    btp_json_print(object);
}

static void print_text(const outcome *result)
{
    printf("%u vectors of %d values (%d training rows left out)\n"
           "%u genuine and %u impostor trials; m = %d, k = %d, p = %d; mean of %d seeds\n"
           "EER, lost token:    %.2f%%\nEER, genuine token: %.2f%%\nEER, unhashed:      %.2f%%\n",
           result->vectors, result->shape.dimension, result->left_out, result->genuine,
           result->impostor, result->shape.m, result->shape.k, result->shape.p, BTP_PAPER_SEEDS,
           100 * result->lost, 100 * result->genuine_token, 100 * result->unhashed);
}

static int run_on_vectors(const char *path, btp_rank_shape shape, bool json)
{
    g_autoptr(GError) error = NULL;
    outcome result = {.shape = shape};
    g_autoptr(btp_vectors) vectors = btp_vector_file_load(path, &result.left_out, &error);

    if (!vectors)
        return btp_cli_fail(error);
    if (shape.k > vectors->dimension)
        return btp_cli_usage_error("the window -k is %d, but the vectors have only %d values",
                                   shape.k, vectors->dimension);
    if ((gint64)vectors->fingers->len * shape.m > MAX_SYMBOLS)
        return btp_cli_usage_error("-m times the number of vectors is at most %d", MAX_SYMBOLS);

    g_autoptr(btp_scores) unhashed = btp_cosine_scores(vectors);
    result.shape.dimension = vectors->dimension;
    result.vectors = vectors->fingers->len;
    result.genuine = unhashed->genuine->len;
    result.impostor = unhashed->impostor->len;
    result.unhashed = btp_scores_eer(unhashed);
    result.lost = btp_hashed_eer(vectors, result.shape, BTP_TOKEN_LOST, result.each);
    result.genuine_token = btp_hashed_eer(vectors, result.shape, BTP_TOKEN_GENUINE, NULL);
    (json ? print_json : print_text)(&result);
    return EXIT_SUCCESS;
}

static int run_on_images(char **pooled, char **outside, btp_rank_shape shape, const char *out)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(btp_report) report = btp_report_new(out, &error);
    char *none[] = {NULL};

    if (!report ||
        !btp_rank_paper_report(report, pooled, outside ? outside : none, shape, &error) ||
        !btp_report_finish(report, &error))
        return btp_cli_fail(error);
    return EXIT_SUCCESS;
}

int btp_command_rank_paper(int argc, char **argv)
{
    btp_rank_shape shape = BTP_PAPER_SHAPE;
    g_autofree char *vectors = NULL;
    g_autofree char *out = NULL;
    g_auto(GStrv) outside = NULL;
    gboolean json = false;
    const GOptionEntry options[] = {
        {"vectors", 0, 0, G_OPTION_ARG_FILENAME, &vectors,
         "Use the rows finger,impression,values... of a CSV file, not images", "FILE"},
        {"length", 'm', 0, G_OPTION_ARG_INT, &shape.m, "Symbols in a code (600)", "M"},
        {"window", 'k', 0, G_OPTION_ARG_INT, &shape.k, "Window size (128)", "K"},
        {"order", 'p', 0, G_OPTION_ARG_INT, &shape.p, "Hadamard order (2)", "P"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "With --vectors, print JSON", NULL},
        {"outside", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &outside,
         "Also try these fingers outside the basis, beside the login matcher", "DIR"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the tables and plots here", "DIR"},
        G_OPTION_ENTRY_NULL,
    };
    const btp_cli_syntax syntax = {
        "Runs the rank-hashing paper's experiments on vectors, or on folders of images.",
        "[DIR...]", 0, G_MAXINT, options};

    if (!btp_cli_parse(&syntax, &argc, &argv))
        return BTP_CLI_USAGE;
    if ((vectors != NULL) == (argc > 1))
        return btp_cli_usage_error("give either --vectors or folders of images");
    if (vectors ? out || outside : json)
        return btp_cli_usage_error("--json goes with --vectors, --out and --outside with images");
    if (shape.m < 1 || shape.k < 2 || shape.p < 1 || shape.p > BTP_RANK_MAX_ORDER ||
        shape.m > BTP_RANK_MAX_PICKS / shape.k / shape.p)
        return btp_cli_usage_error("needs m >= 1, k >= 2, p from 1 to %d, and m * k * p <= %d",
                                   BTP_RANK_MAX_ORDER, BTP_RANK_MAX_PICKS);
    return vectors ? run_on_vectors(vectors, shape, json)
                   : run_on_images(argv + 1, outside, shape, out);
}
