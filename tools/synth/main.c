/* btp-synth: writes a folder of synthetic fingerprints. */
#include <errno.h>
#include <locale.h>

#include "eval/cli.h"
#include "eval/parallel.h"
#include "synth/synth.h"

#define MAX_COUNT 1000000

typedef struct {
    const char *folder;
    char *format;
    char *sensor;
    int seed;
    int first;
    int fingers;
    int impressions;
    double scale;
    gboolean still;
    btp_synth_options options;
    GError *error; /* the first, set atomically */
} batch;

static void write_finger(int index, void *data)
{
    batch *job = data;
    uint32_t number = (uint32_t)job->first + (uint32_t)index;

    if (g_atomic_pointer_get(&job->error))
        return;

    g_autoptr(btp_synth_finger) finger = btp_synth_finger_new((uint32_t)job->seed, number);
    GError *error = NULL;

    for (int impression = 1; impression <= job->impressions && !error; impression++) {
        g_autoptr(btp_picture) touch = btp_synth_touch(finger, (uint32_t)impression, job->options);
        g_autofree char *path = g_strdup_printf("%s/%u_%d.%s", job->folder, number, impression,
                                                job->format ? job->format : "pgm");

        btp_picture_save(&touch->image, path, &error);
    }
    if (error && !g_atomic_pointer_compare_and_exchange(&job->error, NULL, error))
        g_error_free(error);
}

static bool parse_sensor(const char *name, btp_synth_sensor *sensor)
{
    static const char *const names[] = {
        [BTP_SYNTH_FULL] = "full", [BTP_SYNTH_SMALL] = "small", [BTP_SYNTH_SWIPE] = "swipe"};

    for (*sensor = 0; *sensor < G_N_ELEMENTS(names); ++*sensor)
        if (g_str_equal(name, names[*sensor]))
            return true;
    return false;
}

static int write_batch(batch *job)
{
    if (job->sensor && !parse_sensor(job->sensor, &job->options.sensor))
        return btp_cli_usage_error("--sensor must be full, small or swipe");
    if (job->format && !g_str_equal(job->format, "pgm") && !g_str_equal(job->format, "png"))
        return btp_cli_usage_error("--format must be pgm or png");
    if (!(job->scale >= BTP_SYNTH_MIN_SCALE && job->scale <= BTP_SYNTH_MAX_SCALE))
        return btp_cli_usage_error("--scale must be from %g to %g", BTP_SYNTH_MIN_SCALE,
                                   BTP_SYNTH_MAX_SCALE);
    if (MIN(job->fingers, job->impressions) < 1 || MAX(job->fingers, job->impressions) > MAX_COUNT)
        return btp_cli_usage_error("--fingers and --impressions must be from 1 to %d", MAX_COUNT);
    if (job->seed < 0 || job->first < 0)
        return btp_cli_usage_error("--seed and --first-finger must not be negative");

    job->options.scale = (float)job->scale;
    job->options.still = job->still;
    if (g_mkdir_with_parents(job->folder, 0777) == 0)
        btp_parallel_for("Writing fingers", job->fingers, write_finger, job);
    else
        g_set_error(&job->error, BTP_TOOL_ERROR, 0, "%s: %s", job->folder, g_strerror(errno));
    return job->error ? btp_cli_fail(job->error) : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    batch job = {.seed = 1, .first = 1, .fingers = 10, .impressions = 8, .scale = 1};
    const GOptionEntry options[] = {
        {"fingers", 0, 0, G_OPTION_ARG_INT, &job.fingers, "How many fingers (10)", "N"},
        {"impressions", 0, 0, G_OPTION_ARG_INT, &job.impressions, "How many of each (8)", "N"},
        {"first-finger", 0, 0, G_OPTION_ARG_INT, &job.first, "The first one's number (1)", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &job.seed, "Another seed gives other fingers (1)", "N"},
        {"sensor", 0, 0, G_OPTION_ARG_STRING, &job.sensor, "full (default), small or swipe",
         "KIND"},
        {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &job.scale, "Resolution over 500 dpi (1)", "FACTOR"},
        {"still", 0, 0, G_OPTION_ARG_NONE, &job.still, "Vary the skin, but not its pose", NULL},
        {"format", 0, 0, G_OPTION_ARG_STRING, &job.format, "pgm (default) or png", "TYPE"},
        G_OPTION_ENTRY_NULL,
    };
    const btp_cli_syntax syntax = {
        "Writes synthetic fingerprints into DIR, named FINGER_IMPRESSION.", "DIR", 1, 1, options};
    int status = BTP_CLI_USAGE;

    setlocale(LC_CTYPE, "");
    g_set_prgname("btp-synth");
    if (btp_cli_parse(&syntax, &argc, &argv)) {
        job.folder = argv[1];
        status = write_batch(&job);
    }
    g_clear_error(&job.error);
    g_free(job.format);
    g_free(job.sensor);
    return btp_cli_finish(status);
}
