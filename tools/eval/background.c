/* btp-eval background: the population's statistics, which the key scheme takes from the model. */
#include <math.h>
#include <stdio.h>

#include "eval/cli.h"
#include "eval/commands.h"
#include "eval/progress.h"
#include "eval/trials.h"

#define SIZE BTP_DESCRIPTOR_SIZE

typedef struct {
    double count;
    double sums[SIZE];
    double squares;
    double squares_within; /* about each cell's own mean */
    double freedom_within;
} moments;

static void add_cell(moments *all, const btp_cell *cell)
{
    for (int i = 0; i < SIZE; i++) {
        double sum = 0, squares = 0;

        for (int s = 0; s < cell->sighting_count; s++) {
            sum += cell->sightings[s].value[i];
            squares += cell->sightings[s].value[i] * cell->sightings[s].value[i];
        }
        /* Skin is as likely to come the other way round, which reverses the values. */
        all->sums[i] += sum / 2;
        all->sums[SIZE - 1 - i] += sum / 2;
        all->squares += squares;
        all->squares_within += squares - sum * sum / cell->sighting_count;
    }
    all->count += cell->sighting_count;
    all->freedom_within += cell->sighting_count - 1;
}

static bool add_folder(moments *all, const char *folder, GError **error)
{
    g_autoptr(btp_dataset) set = btp_dataset_load(folder, error);
    if (!set)
        return false;

    g_autoptr(btp_progress) progress = btp_progress_new("Enrolling", set->finger_count);
    for (int i = 0; i < set->finger_count; i++) {
        const btp_protocol protocol = {.enroll = MIN(set->fingers[i].count, 5), .folds = 1};
        g_autoptr(btp_mosaic) mosaic = btp_protocol_enrol(protocol, &set->fingers[i], 0);

        for (int cell = 0; mosaic && cell < mosaic->count; cell++)
            add_cell(all, &mosaic->cells[cell]);
        btp_progress_step(progress);
    }
    return true;
}

static void print_constants(const moments *all)
{
    double variance = all->squares / all->count / SIZE;

    fputs("population-mean=", stdout);
    for (int i = 0; i < SIZE; i++) {
        printf("%ld;", lround(all->sums[i] / all->count));
        variance -= pow(all->sums[i] / all->count, 2) / SIZE;
    }
    printf("\npopulation-spread=%.1f\ntouch-spread=%.1f\n", sqrt(variance),
           sqrt(all->squares_within / all->freedom_within / SIZE));
}

int btp_command_background(int argc, char **argv)
{
    const GOptionEntry options[] = {G_OPTION_ENTRY_NULL};
    const btp_cli_syntax syntax = {"Prints the descriptors' mean and spreads, for a model's [key].",
                                   "DIR...", 1, G_MAXINT, options};
    g_autoptr(GError) error = NULL;
    moments all = {0};

    if (!btp_cli_parse(&syntax, &argc, &argv))
        return BTP_CLI_USAGE;
    for (int i = 1; i < argc; i++)
        if (!add_folder(&all, argv[i], &error))
            return btp_cli_fail(error);
    if (all.freedom_within == 0) {
        g_set_error(&error, BTP_TOOL_ERROR, 0, "no finger has two usable images that overlap");
        return btp_cli_fail(error);
    }
    print_constants(&all);
    return EXIT_SUCCESS;
}
