/*
 * What stays put on the sensor while the finger moves is not the finger. It would be enrolled, and
 * then match under anybody's touch.
 */
#pragma once

#include "features/field.h"

/* One touch, from btp_field_shrink and btp_field_new. */
typedef struct {
    btp_plane *grey;
    btp_field *field;
} btp_view;

/* Whether so much is alike that dirt could not be told from a finger that has not moved. */
bool btp_dirt_same_spot(const btp_field *field, const btp_field *other);
/* The touch's field, less what the other touches show at the same place on the sensor. */
btp_field *btp_dirt_remove(const btp_front_end *front, const btp_view *touch,
                           const btp_view *others, int count);
