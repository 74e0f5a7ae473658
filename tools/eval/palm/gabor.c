#include "eval/palm/gabor.h"

#include <glib.h>
#include <math.h>

#include "base/vector.h"

#define MARGIN (3 * BTP_GABOR_MAX_SIGMA)
#define PADDED (BTP_PALM_SIDE + 2 * MARGIN)
#define HALF BTP_GABOR_SIDE

/* The filter is a product of two of these, one for each axis. Taps run from the centre out. */
typedef struct {
    int radius;
    float even[MARGIN + 1];
    float odd[MARGIN + 1];
    float flat_gain;
} wave;

typedef struct {
    /* The left and right halves of the image, [y][x]; then one pass's output, [x][y]. */
    float image[2][PADDED][HALF];
    float once[2][PADDED][HALF];
    btp_gabor_plane pass[4];
    btp_gabor_plane blurred;
} workspace;

static wave make_wave(double frequency, double sigma)
{
    wave made = {.radius = (int)ceil(3 * sigma)};

    g_assert(made.radius <= MARGIN);
    for (int i = 0; i <= made.radius; i++) {
        const double envelope = exp(-i * i / (2 * sigma * sigma)) / (sigma * sqrt(2 * G_PI));
        made.even[i] = (float)(envelope * cos(2 * G_PI * frequency * i));
        made.odd[i] = (float)(envelope * sin(2 * G_PI * frequency * i));
        made.flat_gain += made.even[i] * (i ? 2.0F : 1.0F);
    }
    return made;
}

static int mirrored(int padded_index)
{
    const int i = padded_index - MARGIN;
    return i < 0 ? -1 - i : i >= BTP_PALM_SIDE ? 2 * BTP_PALM_SIDE - 1 - i : i;
}

BTP_VECTORISED
static void filter_rows(const wave *taps, float (*restrict in)[HALF], float (*restrict even)[HALF],
                        float (*restrict odd)[HALF])
{
    for (int row = 0; row < HALF; row++) {
        const int centre = MARGIN + 2 * row;
        for (int x = 0; x < HALF; x++) {
            even[row][x] = taps->even[0] * in[centre][x];
            odd[row][x] = 0;
        }
        for (int i = 1; i <= taps->radius; i++)
            for (int x = 0; x < HALF; x++) {
                even[row][x] += taps->even[i] * (in[centre - i][x] + in[centre + i][x]);
                odd[row][x] += taps->odd[i] * (in[centre - i][x] - in[centre + i][x]);
            }
    }
}

/* Leaves in pass[] the products even-even, even-odd, odd-even and odd-odd, of y then x. */
static void filter_both_ways(workspace *work, const wave *across, const wave *down)
{
    for (int half = 0; half < 2; half++)
        filter_rows(down, work->image[half], work->pass[half], work->pass[2 + half]);
    for (size_t part = 0; part < 2; part++)
        for (int x = 0; x < PADDED; x++) {
            const size_t column = (size_t)mirrored(x);
            for (int y = 0; y < HALF; y++)
                work->once[part][x][y] = work->pass[2 * part + column / HALF][y][column % HALF];
        }
    for (size_t part = 0; part < 2; part++)
        filter_rows(across, work->once[part], work->pass[2 * part], work->pass[2 * part + 1]);
}

/* `x_sign` -1 gives the filter's mirror image, from the same passes. */
static void combine(const workspace *work, float flat, float x_sign, btp_gabor_response *response)
{
    for (int x = 0; x < HALF; x++)
        for (int y = 0; y < HALF; y++) {
            response->real[x][y] =
                work->pass[0][x][y] - x_sign * work->pass[3][x][y] - flat * work->blurred[x][y];
            response->imaginary[x][y] = work->pass[2][x][y] + x_sign * work->pass[1][x][y];
        }
}

void btp_gabor_filter(const btp_image *palm, double frequency, double sigma, int count,
                      btp_gabor_response *responses)
{
    g_autofree workspace *work = g_new(workspace, 1);
    const wave blur = make_wave(0, sigma);

    for (int y = 0; y < PADDED; y++)
        for (int x = 0; x < BTP_PALM_SIDE; x++)
            work->image[x / HALF][y][x % HALF] = palm->pixels[mirrored(y) * BTP_PALM_SIDE + x];
    filter_both_ways(work, &blur, &blur);
    memcpy(work->blurred, work->pass[0], sizeof work->blurred);

    for (int i = 0; 2 * i <= count; i++) {
        const wave across = make_wave(frequency * cos(G_PI * i / count), sigma);
        const wave down = make_wave(frequency * sin(G_PI * i / count), sigma);
        const float flat = across.flat_gain * down.flat_gain / (blur.flat_gain * blur.flat_gain);

        filter_both_ways(work, &across, &down);
        combine(work, flat, 1, &responses[i]);
        if (i > 0 && 2 * i < count)
            combine(work, flat, -1, &responses[count - i]);
    }
}
