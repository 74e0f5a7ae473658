#include "eval/dataset.h"

#include <string.h>

#include "eval/cli.h"
#include "eval/parallel.h"

static bool is_image_name(const char *file)
{
    static const char *const endings[] = {".png", ".tif", ".tiff", ".bmp", ".pgm", NULL};
    const char *dot = strrchr(file, '.');
    g_autofree char *ending = dot ? g_ascii_strdown(dot, -1) : NULL;

    return file[0] != '.' && ending && g_strv_contains(endings, ending);
}

/* Names go into JSON and into tab-separated lines as they are. */
static bool is_plain_text(const char *file)
{
    for (const char *at = file; *at; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    return g_utf8_validate(file, -1, NULL);
}

static bool parse_number(const char *file, int *number)
{
    const char *underscore = strrchr(file, '_');
    const char *dot = strrchr(file, '.');
    guint64 value = 0;

    if (!underscore || underscore == file)
        return false;

    g_autofree char *digits = g_strndup(underscore + 1, (size_t)(dot - underscore - 1));
    bool valid = g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT, &value, NULL);

    *number = (int)value;
    return valid;
}

static char *finger_name(const btp_sample *sample)
{
    return g_strndup(sample->file, (size_t)(strrchr(sample->file, '_') - sample->file));
}

static int compare_samples(const void *first, const void *second)
{
    const btp_sample *a = first;
    const btp_sample *b = second;
    g_autofree char *finger_a = finger_name(a);
    g_autofree char *finger_b = finger_name(b);
    int order = strverscmp(finger_a, finger_b);

    return order != 0 ? order : a->number - b->number;
}

static bool list_samples(btp_dataset *set, const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    const char *file;

    if (!dir)
        return false;
    while ((file = g_dir_read_name(dir))) {
        int number;

        if (!is_image_name(file))
            continue;
        if (!is_plain_text(file) || !parse_number(file, &number)) {
            g_set_error(error, BTP_TOOL_ERROR, 0,
                        "%s/%s: the name must be FINGER_IMPRESSION in plain text, as 101_1.png is",
                        folder, file);
            return false;
        }
        set->samples = g_renew(btp_sample, set->samples, (size_t)set->sample_count + 1);
        set->samples[set->sample_count++] = (btp_sample){.file = g_strdup(file), .number = number};
    }
    if (set->sample_count == 0) {
        g_set_error(error, BTP_TOOL_ERROR, 0, "%s: no PNG, TIFF, BMP or PGM images", folder);
        return false;
    }
    qsort(set->samples, (size_t)set->sample_count, sizeof *set->samples, compare_samples);
    return true;
}

static bool group_by_finger(btp_dataset *set, const char *folder, GError **error)
{
    btp_sample_finger *finger = NULL;

    set->fingers = g_new0(btp_sample_finger, (size_t)set->sample_count);
    for (btp_sample *sample = set->samples; sample < set->samples + set->sample_count; sample++) {
        g_autofree char *name = finger_name(sample);

        if (!finger || !g_str_equal(name, finger->name)) {
            finger = &set->fingers[set->finger_count++];
            *finger = (btp_sample_finger){.name = g_steal_pointer(&name), .samples = sample};
        } else if (sample->number == sample[-1].number) {
            g_set_error(error, BTP_TOOL_ERROR, 0, "%s: %s and %s are the same impression", folder,
                        sample[-1].file, sample->file);
            return false;
        }
        sample->finger = set->finger_count - 1;
        finger->count++;
    }
    return true;
}

typedef struct {
    btp_dataset *set;
    const char *folder;
    GError **errors;
} loading;

static void load_one(int index, void *data)
{
    const loading *job = data;
    btp_sample *sample = &job->set->samples[index];
    g_autofree char *path = g_build_filename(job->folder, sample->file, NULL);
    btp_picture *picture = btp_picture_load(path, &job->errors[index]);

    job->set->pictures[index] = picture;
    if (picture)
        sample->image = picture->image;
}

static bool load_pictures(btp_dataset *set, const char *folder, GError **error)
{
    g_autofree GError **errors = g_new0(GError *, (size_t)set->sample_count);
    loading job = {set, folder, errors};
    bool loaded = true;

    set->pictures = g_new0(btp_picture *, (size_t)set->sample_count);
    btp_parallel_for("Reading images", set->sample_count, load_one, &job);
    for (int i = 0; i < set->sample_count; i++) {
        if (errors[i] && loaded) {
            g_propagate_error(error, g_steal_pointer(&errors[i]));
            loaded = false;
        }
        g_clear_error(&errors[i]);
    }
    return loaded;
}

btp_dataset *btp_dataset_load(const char *folder, GError **error)
{
    btp_dataset *set = g_new0(btp_dataset, 1);

    if (list_samples(set, folder, error) && group_by_finger(set, folder, error) &&
        load_pictures(set, folder, error))
        return set;
    btp_dataset_free(set);
    return NULL;
}

void btp_dataset_free(btp_dataset *set)
{
    if (!set)
        return;
    for (int i = 0; i < set->sample_count; i++) {
        g_free(set->samples[i].file);
        if (set->pictures)
            g_free(set->pictures[i]);
    }
    for (int i = 0; i < set->finger_count; i++)
        g_free(set->fingers[i].name);
    g_free(set->pictures);
    g_free(set->samples);
    g_free(set->fingers);
    g_free(set);
}
