#include "eval/rank_paper/pipeline.h"

#include "eval/cli.h"
#include "eval/dataset.h"
#include "eval/parallel.h"
#include "eval/rank_paper/kernel_pca.h"
#include "eval/rank_paper/mcc.h"

enum {
    IMPRESSIONS = BTP_PAPER_TRAINING_IMPRESSIONS + BTP_PAPER_TEST_IMPRESSIONS
};

typedef struct {
    const char *folder; /* interned, in its canonical form */
    bool pooled;
    int finger;
    const btp_image *image; /* until the print is described */
    btp_mcc *mcc;
    double *to_basis;
} print;

struct btp_pipeline {
    GPtrArray *basis;
    GPtrArray *tests;
    int fingers;
};

static const char *folder_key(const char *folder)
{
    g_autofree char *canonical = folder ? g_canonicalize_filename(folder, NULL) : NULL;
    return g_intern_string(canonical);
}

static void free_print(void *element)
{
    print *each = element;
    btp_mcc_free(each->mcc);
    g_free(each->to_basis);
    g_free(each);
}

static void describe(int index, void *prints)
{
    print *each = g_ptr_array_index((GPtrArray *)prints, index);
    g_autoptr(GArray) minutiae = btp_minutiae_find(g_steal_pointer(&each->image));
    each->mcc = btp_mcc_new(minutiae);
}

static bool check_folder(const btp_dataset *set, const char *folder, GError **error)
{
    bool enough = set->finger_count >= 2;

    for (int f = 0; f < set->finger_count; f++)
        enough = enough && set->fingers[f].count >= IMPRESSIONS;
    if (!enough)
        g_set_error(error, BTP_TOOL_ERROR, 0,
                    "%s: the protocol needs two fingers or more, each with %d impressions", folder,
                    IMPRESSIONS);
    return enough;
}

static bool add_folder(btp_pipeline *pipeline, const char *folder, bool pooled, GError **error)
{
    const char *key = folder_key(folder);
    for (guint i = 0; i < pipeline->tests->len; i++)
        if (((print *)pipeline->tests->pdata[i])->folder == key)
            return true;

    g_autoptr(btp_dataset) set = btp_dataset_load(folder, error);
    if (!set || !check_folder(set, folder, error))
        return false;
    if (pooled && (int)pipeline->basis->len + set->finger_count * BTP_PAPER_TRAINING_IMPRESSIONS >
                      BTP_PIPELINE_MAX_BASIS) {
        g_set_error(error, BTP_TOOL_ERROR, 0, "%s: the basis would pass its limit of %d prints",
                    folder, BTP_PIPELINE_MAX_BASIS);
        return false;
    }

    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (int f = 0; f < set->finger_count; f++, pipeline->fingers++)
        for (int i = pooled ? 0 : BTP_PAPER_TRAINING_IMPRESSIONS; i < IMPRESSIONS; i++) {
            print *each = g_new(print, 1);
            *each = (print){.folder = key,
                            .pooled = pooled,
                            .finger = pipeline->fingers,
                            .image = &set->fingers[f].samples[i].image};
            g_ptr_array_add(i < BTP_PAPER_TRAINING_IMPRESSIONS ? pipeline->basis : pipeline->tests,
                            each);
            g_ptr_array_add(added, each);
        }
    btp_parallel_for("Finding minutiae", (int)added->len, describe, added);
    return true;
}

/* Within the basis only the lower triangle is filled. */
static void compare_with_basis(int index, void *data)
{
    const btp_pipeline *pipeline = data;
    guint size = pipeline->basis->len;
    guint at = (guint)index;
    print *each = at < size ? pipeline->basis->pdata[at] : pipeline->tests->pdata[at - size];

    each->to_basis = g_new0(double, size);
    if (at < size)
        each->to_basis[at] = 1;
    for (guint i = 0; i < MIN(at, size); i++)
        each->to_basis[i] =
            btp_mcc_similarity(each->mcc, ((print *)pipeline->basis->pdata[i])->mcc);
}

btp_pipeline *btp_pipeline_new(char *const *pooled, char *const *others, GError **error)
{
    g_autoptr(btp_pipeline) pipeline = g_new0(btp_pipeline, 1);

    pipeline->basis = g_ptr_array_new_with_free_func(free_print);
    pipeline->tests = g_ptr_array_new_with_free_func(free_print);
    for (; *pooled; pooled++)
        if (!add_folder(pipeline, *pooled, true, error))
            return NULL;
    for (; *others; others++)
        if (!add_folder(pipeline, *others, false, error))
            return NULL;
    btp_parallel_for("Comparing with the basis", (int)(pipeline->basis->len + pipeline->tests->len),
                     compare_with_basis, pipeline);
    return g_steal_pointer(&pipeline);
}

void btp_pipeline_free(btp_pipeline *pipeline)
{
    if (!pipeline)
        return;
    g_ptr_array_unref(pipeline->basis);
    g_ptr_array_unref(pipeline->tests);
    g_free(pipeline);
}

static GPtrArray *tests_in(const btp_pipeline *pipeline, const char *folder)
{
    GPtrArray *chosen = g_ptr_array_new();
    const char *key = folder_key(folder);

    for (guint i = 0; i < pipeline->tests->len; i++) {
        print *each = pipeline->tests->pdata[i];
        if (key ? each->folder == key : each->pooled)
            g_ptr_array_add(chosen, each);
    }
    return chosen;
}

static double mcc_score(guint a, guint b, void *data)
{
    print *const *prints = data;
    return btp_mcc_similarity(prints[a]->mcc, prints[b]->mcc);
}

btp_scores *btp_pipeline_mcc_scores(const btp_pipeline *pipeline, const char *folder)
{
    g_autoptr(GPtrArray) tests = tests_in(pipeline, folder);
    g_autoptr(GArray) fingers = g_array_new(false, false, sizeof(int));

    for (guint i = 0; i < tests->len; i++)
        g_array_append_val(fingers, ((print *)tests->pdata[i])->finger);
    return btp_fvc_scores(fingers, mcc_score, tests->pdata);
}

static btp_kernel_pca *fit(const btp_pipeline *pipeline, const guint *kept, size_t size)
{
    g_autofree double *similarities = g_new(double, size *size);

    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column <= row; column++)
            similarities[row * size + column] = similarities[column * size + row] =
                ((print *)pipeline->basis->pdata[kept[row]])->to_basis[kept[column]];
    return btp_kernel_pca_new(similarities, (int)size);
}

btp_vectors *btp_pipeline_vectors(const btp_pipeline *pipeline, const char *folder, bool outside)
{
    g_autofree guint *kept = g_new(guint, pipeline->basis->len);
    const char *excluded = outside ? folder_key(folder) : NULL;
    size_t size = 0;

    for (guint i = 0; i < pipeline->basis->len; i++)
        if (((print *)pipeline->basis->pdata[i])->folder != excluded)
            kept[size++] = i;
    g_autoptr(btp_kernel_pca) pca = size > 0 ? fit(pipeline, kept, size) : NULL;
    if (!pca)
        return NULL;

    g_autoptr(GPtrArray) tests = tests_in(pipeline, folder);
    g_autofree double *similarities = g_new(double, size);
    g_autofree double *vector = g_new(double, size);
    btp_vectors *vectors = btp_vectors_new(pca->dimension);
    for (guint t = 0; t < tests->len; t++) {
        const print *each = tests->pdata[t];
        for (size_t i = 0; i < size; i++)
            similarities[i] = each->to_basis[kept[i]];
        btp_kernel_pca_project(pca, similarities, vector);
        btp_vectors_add(vectors, each->finger, vector);
    }
    return vectors;
}
