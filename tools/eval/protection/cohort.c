#include "eval/protection/cohort.h"

#include "eval/cli.h"
#include "eval/parallel.h"

static void free_subject(void *element)
{
    btp_subject *subject = element;
    btp_mosaic_free(subject->mosaics[0]);
    btp_mosaic_free(subject->mosaics[1]);
    g_free(subject);
}

static void enrol(int index, void *subjects)
{
    btp_subject *subject = g_ptr_array_index((GPtrArray *)subjects, index / 2);
    subject->mosaics[index % 2] =
        btp_protocol_enrol(BTP_COHORT_PROTOCOL, subject->finger, index % 2);
}

static bool add_set(btp_cohort *cohort, const char *folder, GError **error)
{
    btp_dataset *set = btp_dataset_load(folder, error);
    if (!set)
        return false;

    g_ptr_array_add(cohort->sets, set);
    for (int i = 0; i < set->finger_count; i++) {
        btp_subject subject = {.set = set, .finger = &set->fingers[i]};

        if (subject.finger->count < 2 * BTP_COHORT_PROTOCOL.enroll) {
            g_set_error(error, BTP_TOOL_ERROR, 0, "%s: finger %s has %d impressions, and needs %d",
                        folder, subject.finger->name, subject.finger->count,
                        2 * BTP_COHORT_PROTOCOL.enroll);
            return false;
        }
        g_ptr_array_add(cohort->subjects, g_memdup2(&subject, sizeof subject));
    }
    return true;
}

btp_cohort *btp_cohort_load(char *const *folders, GError **error)
{
    g_autoptr(btp_cohort) cohort = g_new(btp_cohort, 1);
    const btp_dataset *last_set = NULL;
    bool has_pair = false;

    cohort->sets = g_ptr_array_new_with_free_func((GDestroyNotify)btp_dataset_free);
    cohort->subjects = g_ptr_array_new_with_free_func(free_subject);
    cohort->whole = g_ptr_array_new();
    for (char *const *folder = folders; *folder; folder++)
        if (!add_set(cohort, *folder, error))
            return NULL;

    btp_parallel_for("Enrolling", 2 * (int)cohort->subjects->len, enrol, cohort->subjects);
    for (guint i = 0; i < cohort->subjects->len; i++) {
        btp_subject *subject = cohort->subjects->pdata[i];
        if (subject->mosaics[0] && subject->mosaics[1]) {
            g_ptr_array_add(cohort->whole, subject);
            has_pair = has_pair || subject->set == last_set;
            last_set = subject->set;
        }
    }
    if (!has_pair) {
        g_set_error(error, BTP_TOOL_ERROR, 0, "%s: fewer than two fingers could be enrolled twice",
                    folders[0]);
        return NULL;
    }
    return g_steal_pointer(&cohort);
}

void btp_cohort_free(btp_cohort *cohort)
{
    if (!cohort)
        return;
    g_ptr_array_unref(cohort->whole);
    g_ptr_array_unref(cohort->subjects);
    g_ptr_array_unref(cohort->sets);
    g_free(cohort);
}

const btp_subject *btp_cohort_pick(const btp_cohort *cohort, int index, int count)
{
    return cohort->whole->pdata[(gint64)index * cohort->whole->len / count];
}

GArray *btp_cohort_descriptors(const btp_cohort *cohort, int count)
{
    GArray *descriptors = g_array_new(false, false, sizeof(btp_descriptor));
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < count; i++) {
        const btp_mosaic *mosaic = btp_cohort_pick(cohort, i, count)->mosaics[0];
        g_array_append_val(descriptors,
                           mosaic->cells[g_rand_int_range(chance, 0, mosaic->count)].mean);
    }
    return descriptors;
}
