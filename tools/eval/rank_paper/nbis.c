#include "eval/rank_paper/nbis.h"

#include <stdbool.h>
#include <string.h>

static void keep_result(GObject *source G_GNUC_UNUSED, GAsyncResult *result, void *kept)
{
    *(GAsyncResult **)kept = g_object_ref(result);
}

FpImage *btp_nbis_detect(const btp_image *image)
{
    g_autoptr(FpImage) scan = fp_image_new(image->width, image->height);
    g_autoptr(GMainContext) context = g_main_context_new();
    g_autoptr(GAsyncResult) result = NULL;
    gsize size = 0;

    /* libfprint has no setter, but the buffer is the new image's own. */
    guchar *pixels = (guchar *)fp_image_get_data(scan, &size);
    memcpy(pixels, image->pixels, size);

    g_main_context_push_thread_default(context);
    fp_image_detect_minutiae(scan, NULL, keep_result, &result);
    while (!result)
        g_main_context_iteration(context, true);
    g_main_context_pop_thread_default(context);
    return fp_image_detect_minutiae_finish(scan, result, NULL) ? g_steal_pointer(&scan) : NULL;
}
