/* From folders of images to the paper's vectors: minutiae, MCC, and kernel PCA over a basis. */
#pragma once

#include "eval/rank_paper/protocol.h"

#define BTP_PIPELINE_MAX_BASIS 1000

typedef struct btp_pipeline btp_pipeline;

/*
 * Each folder is one sensor. Impressions 1-3 in the `pooled` folders make the basis, and the next
 * five in those and in the `others` are tested. Both lists end in NULL, and may share folders.
 */
btp_pipeline *btp_pipeline_new(char *const *pooled, char *const *others, GError **error);
void btp_pipeline_free(btp_pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_pipeline, btp_pipeline_free)

/* A folder's test prints, or all the pooled ones for NULL, with MCC's own scores. */
btp_scores *btp_pipeline_mcc_scores(const btp_pipeline *pipeline, const char *folder);

/*
 * The same prints as vectors. With `outside`, the folder's own prints leave the basis. NULL when
 * the basis spans nothing.
 */
btp_vectors *btp_pipeline_vectors(const btp_pipeline *pipeline, const char *folder, bool outside);
