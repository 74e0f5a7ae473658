/* A template as someone sees it who has got past the record's encryption. */
#pragma once

#include "eval/protection/recover.h"
#include "eval/seeds.h"
#include "protect/scheme.h"

typedef struct {
    btp_test_seed seed;
    GBytes *template;
    btp_template_header header;
    void *parsed;
    btp_grid grid;
    /* For each cell: its rank code, or a bit for each feature that its lock was allocated. */
    int words;
    uint32_t *codes;
} btp_exposed;

/* NULL when the scheme cannot enrol the mosaic. */
btp_exposed *btp_expose(btp_scheme scheme, btp_test_seed seed, const btp_mosaic *mosaic);
void btp_exposed_free(btp_exposed *exposed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_exposed, btp_exposed_free)

int btp_differing_bits(const void *a, const void *b, size_t size);
/* The share of equal bits in two cells' codes. */
float btp_exposed_likeness(const btp_exposed *a, int cell_a, const btp_exposed *b, int cell_b);

/*
 * What the seed's holder can make of it: a probe of recovered descriptors, each at its cell. The
 * key scheme has one method of its own.
 */
btp_probe *btp_exposed_recover(const btp_exposed *exposed, const btp_background *others,
                               btp_recovery_method method);
/* Compares as a login would, from the point where it has described the touch. */
btp_verdict btp_exposed_compare(const btp_exposed *exposed, const btp_probe *probe);
