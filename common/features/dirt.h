/*
 * What stays put on the sensor while the finger moves is not the finger. It would be enrolled, and
 * then match under anybody's touch.
 */
#pragma once

#include "features/field.h"

/* By block, from -1 to 1: how alike two scans are at the same place. It has the size of `a`. */
btp_plane *btp_dirt_likeness(const btp_field *a, const btp_field *b);
/* Whether so much is alike that dirt could not be told from a finger that has not moved. */
bool btp_dirt_same_spot(const btp_field *a, const btp_plane *likeness);
/* Adds the blocks that are too alike, and those round them, to `dirt`. Counts the new ones. */
int btp_dirt_mark(btp_plane *dirt, const btp_field *a, const btp_plane *likeness);
/* Blanks the marked blocks, and takes them out of the ridge area. */
void btp_dirt_erase(btp_field *field, const btp_plane *dirt);
