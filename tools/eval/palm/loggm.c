#include "eval/palm/loggm.h"

#include <glib.h>
#include <math.h>

/* The paper gives no filter parameters: these half-octave steps did best on training palms. */
#define TOP_FREQUENCY 0.125
#define SIGMA_IN_PERIODS 0.56
/* Far below what one grey level gives: it only keeps a flat block's logarithm finite. */
#define ENERGY_FLOOR 1e-8F
#define TILES 4
#define TILE (BTP_GABOR_SIDE / TILES)

typedef struct {
    double sum;
    double squares;
} moments;

static moments tile_moments(const btp_gabor_response *response, int left, int top)
{
    moments tile = {0};

    for (int x = left; x < left + TILE; x++)
        for (int y = top; y < top + TILE; y++) {
            const float real = response->real[x][y], imaginary = response->imaginary[x][y];
            const double value = 0.5F * logf(real * real + imaginary * imaginary + ENERGY_FLOOR);
            tile.sum += value;
            tile.squares += value * value;
        }
    return tile;
}

static float *describe_blocks(const btp_gabor_response *response, float *values)
{
    moments tiles[TILES * TILES];

    for (int i = 0; i < TILES * TILES; i++)
        tiles[i] = tile_moments(response, i % TILES * TILE, i / TILES * TILE);
    for (int span = TILES; span >= 1; span /= 2)
        for (int top = 0; top < TILES; top += span)
            for (int left = 0; left < TILES; left += span) {
                const int pixels = span * span * TILE * TILE;
                double mean = 0, square = 0;
                for (int i = 0; i < span * span; i++) {
                    const moments tile = tiles[(top + i / span) * TILES + left + i % span];
                    mean += tile.sum / pixels;
                    square += tile.squares / pixels;
                }
                *values++ = (float)mean;
                *values++ = (float)sqrt(fmax(square - mean * mean, 0));
            }
    return values;
}

void btp_loggm(const btp_image *palm, float values[BTP_LOGGM_SIZE])
{
    g_autofree btp_gabor_response *responses = g_new(btp_gabor_response, BTP_LOGGM_ORIENTATIONS);

    for (int scale = 0; scale < BTP_LOGGM_SCALES; scale++) {
        const double frequency = TOP_FREQUENCY / pow(G_SQRT2, scale);
        btp_gabor_filter(palm, frequency, SIGMA_IN_PERIODS / frequency, BTP_LOGGM_ORIENTATIONS,
                         responses);
        for (int i = 0; i < BTP_LOGGM_ORIENTATIONS; i++)
            values = describe_blocks(&responses[i], values);
    }
}
