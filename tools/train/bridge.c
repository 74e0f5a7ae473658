/* The product's front end, flattened for ctypes, so that training sees exactly what logins see. */
#include <string.h>

#include "features/patch.h"
#include "features/scale.h"

#pragma GCC visibility push(default)
void bridge_scale_profile(const btp_front_end *front, const btp_image *image,
                          btp_scale_profile *profile);
int bridge_patches(const btp_front_end *front, const btp_image *image, int scale,
                   const btp_point *points, int count, uint32_t *patches, btp_point *normals,
                   bool *covered);
#pragma GCC visibility pop

void bridge_scale_profile(const btp_front_end *front, const btp_image *image,
                          btp_scale_profile *profile)
{
    *profile = btp_scale_measure(front, image);
}

/* Points are in the scan's own pixels. With no room given for patches, it cuts none. */
int bridge_patches(const btp_front_end *front, const btp_image *image, int scale,
                   const btp_point *points, int count, uint32_t *patches, btp_point *normals,
                   bool *covered)
{
    g_autoptr(btp_field) field = btp_field_new(front, image, scale);

    if (!field)
        return -1;

    g_autoptr(btp_patch_source) source = btp_patch_source_new(field);
    g_autofree btp_point *anchors = g_new(btp_point, (size_t)count);
    float factor = btp_scale_factor(scale);
    btp_patch_batch batch;

    for (int i = 0; i < count; i++) {
        anchors[i].x = (points[i].x - (float)(image->width - 1) / 2) / factor +
                       (float)(field->ridges->width - 1) / 2;
        anchors[i].y = (points[i].y - (float)(image->height - 1) / 2) / factor +
                       (float)(field->ridges->height - 1) / 2;
        normals[i] = btp_field_normal(field, anchors[i]);
        covered[i] = btp_field_covers(field, anchors[i]);
    }
    for (int first = 0; patches && first < count; first += BTP_LANES) {
        int lanes = MIN(BTP_LANES, count - first);

        btp_patch_cut(source, anchors + first, lanes, &batch);
        for (int lane = 0; lane < lanes; lane++)
            for (size_t word = 0; word < G_N_ELEMENTS(batch.word); word++)
                *patches++ = batch.word[word][lane];
    }
    return 0;
}
