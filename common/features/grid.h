/* The fixed grid that an enrolled finger is described on. Which cells are used says only its
 * outline. */
#pragma once

#include <stdbool.h>

#include "features/descriptor.h"

#define BTP_GRID_SIDE 64
/* Between cell centres: 0.6 mm, a little more than from one ridge to the next. */
#define BTP_GRID_PITCH 6

typedef struct {
    int count;
    /* Zero where there is no cell, or else one more than the cell's index. */
    uint16_t slot[BTP_GRID_SIDE * BTP_GRID_SIDE];
    /* Each cell's place: row * BTP_GRID_SIDE + column. */
    uint16_t place[BTP_GRID_SIDE * BTP_GRID_SIDE];
} btp_grid;

static inline void btp_grid_add(btp_grid *grid, int place)
{
    grid->place[grid->count++] = (uint16_t)place;
    grid->slot[place] = (uint16_t)grid->count;
}

/* The cell's index, or -1 where there is none. */
static inline int btp_grid_find(const btp_grid *grid, int column, int row)
{
    if (column < 0 || column >= BTP_GRID_SIDE || row < 0 || row >= BTP_GRID_SIDE)
        return -1;
    return grid->slot[row * BTP_GRID_SIDE + column] - 1;
}

static inline btp_point btp_grid_centre(int place)
{
    int row = place / BTP_GRID_SIDE;

    return (btp_point){(float)(place % BTP_GRID_SIDE * BTP_GRID_PITCH),
                       (float)(row * BTP_GRID_PITCH)};
}
