#include "features/sheet.h"

#include "base/secret.h"
#include "features/alignment.h"

enum {
    PLACES = BTP_GRID_SIDE * BTP_GRID_SIDE
};

typedef struct {
    btp_cell cell;
    float sum[BTP_DESCRIPTOR_SIZE];
    btp_point anchor; /* on the ridge that the first touch to show this cell found nearest */
} growing_cell;

struct btp_sheet {
    const btp_model *model;
    btp_grid grid;
    growing_cell *cells[PLACES];
    btp_descriptor means[PLACES]; /* the cells' again, side by side for comparing */
};

btp_sheet *btp_sheet_new(const btp_model *model)
{
    btp_sheet *sheet = btp_secret_new(1, sizeof *sheet);

    sheet->model = model;
    return sheet;
}

void btp_sheet_free(btp_sheet *sheet)
{
    for (int i = 0; sheet && i < sheet->grid.count; i++)
        btp_secret_free(sheet->cells[i]);
    btp_secret_free(sheet);
}

/* The first touch is centred by whole cells, so the grid stays where the sensor put it. */
static void centre(const btp_probe *probe, btp_tie *ties)
{
    btp_point sum = {0};

    for (int i = 0; i < probe->count; i++) {
        sum.x += probe->anchors[i].x;
        sum.y += probe->anchors[i].y;
    }

    int columns = BTP_GRID_SIDE / 2 - (int)sum.x / probe->count / BTP_GRID_PITCH;
    int rows = BTP_GRID_SIDE / 2 - (int)sum.y / probe->count / BTP_GRID_PITCH;

    for (int i = 0; i < probe->count; i++) {
        btp_point from = probe->anchors[i];

        ties[i] = (btp_tie){
            from,
            {from.x + (float)(columns * BTP_GRID_PITCH), from.y + (float)(rows * BTP_GRID_PITCH)},
            1};
    }
}

bool btp_sheet_locate(const btp_sheet *sheet, const btp_probe *probe, btp_tie *ties)
{
    int cells = sheet->grid.count;

    if (cells == 0) {
        centre(probe, ties);
        return true;
    }

    btp_autosecret int8_t *cosines = btp_secret_new((size_t)probe->count, (size_t)cells);

    for (int i = 0; i < probe->count; i++)
        btp_descriptor_compare(&probe->descriptors[i], sheet->means, cells,
                               cosines + (ptrdiff_t)i * cells);
    return btp_align(sheet->model, probe, &sheet->grid, cosines, ties) >=
           sheet->model->least.link_score;
}

static void add_sighting(btp_sheet *sheet, int place, btp_point anchor, const btp_description *seen)
{
    if (!sheet->grid.slot[place]) {
        sheet->cells[sheet->grid.count] = btp_secret_new(1, sizeof(growing_cell));
        sheet->cells[sheet->grid.count]->anchor = anchor;
        btp_grid_add(&sheet->grid, place);
    }

    int index = sheet->grid.slot[place] - 1;
    growing_cell *growing = sheet->cells[index];
    btp_cell *cell = &growing->cell;
    btp_descriptor sighting = btp_descriptor_turn(&seen->descriptor);
    float weight = seen->weight * seen->weight;
    /* Weights differ little, yet a patch cut off by the edge should hardly count. */
    float say = weight * weight * weight * weight;

    say *= say;

    if (btp_descriptor_cosine(&cell->mean, &sighting) <=
        btp_descriptor_cosine(&cell->mean, &seen->descriptor))
        sighting = seen->descriptor;
    for (int i = 0; i < BTP_DESCRIPTOR_SIZE; i++)
        growing->sum[i] += say * (float)sighting.value[i];
    cell->column = (uint8_t)(place % BTP_GRID_SIDE);
    cell->row = (uint8_t)(place / BTP_GRID_SIDE);
    cell->weight += weight;
    cell->mean = sheet->means[index] = btp_descriptor_from(growing->sum);
    if (cell->sighting_count < BTP_CELL_MAX_SIGHTINGS)
        cell->sightings[cell->sighting_count++] = sighting;
}

void btp_sheet_lay(btp_sheet *sheet, const btp_field *field, const btp_tie *ties, int tie_count)
{
    btp_autosecret btp_tie *back = btp_secret_new((size_t)tie_count, sizeof *back);
    btp_autosecret btp_point *points = btp_secret_new(PLACES, sizeof *points);
    btp_autosecret int *places = btp_secret_new(PLACES, sizeof *places);
    int count = 0;

    for (int i = 0; i < tie_count; i++)
        back[i] = (btp_tie){ties[i].to, ties[i].from, ties[i].trust};
    for (int place = 0; place < PLACES; place++) {
        int slot = sheet->grid.slot[place];

        points[place] = slot ? sheet->cells[slot - 1]->anchor : btp_grid_centre(place);
    }
    btp_warp(back, tie_count, points, PLACES, points);
    for (int place = 0; place < PLACES; place++)
        if (btp_field_covers(field, points[place])) {
            points[count] = btp_field_snap(field, points[place]);
            places[count++] = place;
        }

    btp_autosecret btp_description *seen = btp_secret_new((size_t)count, sizeof *seen);

    btp_network_describe(sheet->model->network, btp_convolve_fastest(), field, points, count, seen);
    btp_warp(ties, tie_count, points, count, points);
    for (int i = 0; i < count; i++)
        add_sighting(sheet, places[i], points[i], &seen[i]);
}

static int cells_reaching(const btp_sheet *sheet, float weight)
{
    int count = 0;

    for (int i = 0; i < sheet->grid.count; i++)
        count += sheet->cells[i]->cell.weight >= weight;
    return count;
}

btp_mosaic *btp_sheet_mosaic(const btp_sheet *sheet, btp_reader_traits reader)
{
    const btp_model *model = sheet->model;
    float least = 0;

    while (cells_reaching(sheet, least) > BTP_MOSAIC_MAX_CELLS)
        least += 0.02F;
    if ((float)(cells_reaching(sheet, least) * BTP_GRID_PITCH * BTP_GRID_PITCH) < model->least.area)
        return NULL;

    btp_mosaic *mosaic = btp_secret_new(1, sizeof *mosaic);

    mosaic->model = model;
    mosaic->reader = reader;
    for (int place = 0; place < PLACES; place++) {
        int slot = sheet->grid.slot[place];

        if (slot && sheet->cells[slot - 1]->cell.weight >= least)
            mosaic->cells[mosaic->count++] = sheet->cells[slot - 1]->cell;
    }
    return mosaic;
}

void btp_mosaic_free(btp_mosaic *mosaic)
{
    btp_secret_free(mosaic);
}
