/* A mosaic in the making: touches that overlap, laid one by one on a grid. */
#pragma once

#include "features/mosaic.h"
#include "features/probe.h"
#include "features/warp.h"

typedef struct btp_sheet btp_sheet;

btp_sheet *btp_sheet_new(const btp_model *model);
void btp_sheet_free(btp_sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(btp_sheet, btp_sheet_free)

/*
 * Sets a tie to the grid for each anchor. False unless the touch shows the same skin as the sheet,
 * or the sheet is empty.
 */
bool btp_sheet_locate(const btp_sheet *sheet, const btp_probe *probe, btp_tie *ties);
/* Describes the field under each cell, and merges that in. */
void btp_sheet_lay(btp_sheet *sheet, const btp_field *field, const btp_tie *ties, int tie_count);
/* The most reliable cells, or NULL if they cover less than one touch must. */
btp_mosaic *btp_sheet_mosaic(const btp_sheet *sheet, btp_reader_traits reader);
