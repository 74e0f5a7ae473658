/*
 * What stays put on the sensor while the finger moves is not the finger. It would be enrolled, and
 * then match under anybody's touch.
 */
#pragma once

#include "features/field.h"

/* Whether so much is alike that dirt could not be told from a finger that has not moved. */
bool btp_dirt_same_spot(const btp_field *field, const btp_field *other);
/* By block: 1 where the field shows what the other touches show at the same place, or else 0. */
btp_plane *btp_dirt_find(const btp_field *field, const btp_field *const *others, int count);
/* How many blocks of ridge area are marked in `dirt` and not in `before`. */
int btp_dirt_growth(const btp_field *field, const btp_plane *before, const btp_plane *dirt);
/* Blanks the marked blocks, and takes them out of the ridge area. */
void btp_dirt_erase(btp_field *field, const btp_plane *dirt);
