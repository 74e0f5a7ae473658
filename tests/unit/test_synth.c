#include <string.h>

#include "synth/portable.h"
#include "synth/synth.h"

static btp_picture *touch(uint32_t seed, uint32_t number, uint32_t impression,
                          btp_synth_options options)
{
    g_autoptr(btp_synth_finger) finger = btp_synth_finger_new(seed, number);

    return btp_synth_touch(finger, impression, options);
}

static double correlation(const btp_picture *a, const btp_picture *b)
{
    double count = a->image.width * a->image.height;
    double sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;

    for (int i = 0; i < count; i++) {
        sum_a += a->pixels[i];
        sum_b += b->pixels[i];
        aa += a->pixels[i] * a->pixels[i];
        bb += b->pixels[i] * b->pixels[i];
        ab += a->pixels[i] * b->pixels[i];
    }
    return (count * ab - sum_a * sum_b) /
           sqrt((count * aa - sum_a * sum_a) * (count * bb - sum_b * sum_b));
}

/* Golden vectors and stored records rest on these pixels, so the generator must never drift. */
static void test_pixels_are_pinned(void)
{
    static const char *const digests[] = {
        [BTP_SYNTH_FULL] = "9fa45bfeab059d01c703eee6eb8ed9a4798bb614785986de789a8132ffee803a",
        [BTP_SYNTH_SMALL] = "621b7196ce38a471afff4cde29a988ca60ad1c2480d6cc1ce6b2b86bf28b4bd5",
        [BTP_SYNTH_SWIPE] = "ca18693ff7454ec272d98ea9810e3bd0b04f87ae026a2a162cd8b8ca51ef5287",
    };

    for (btp_synth_sensor sensor = 0; sensor < G_N_ELEMENTS(digests); sensor++) {
        g_autoptr(btp_picture) made =
            touch(1, sensor + 1, 1, (btp_synth_options){.sensor = sensor});
        g_autofree char *digest =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, made->pixels,
                                        (size_t)made->image.width * (size_t)made->image.height);

        g_assert_cmpstr(digest, ==, digests[sensor]);
    }
}

static void test_only_still_impressions_line_up(void)
{
    const btp_synth_options still = {.sensor = BTP_SYNTH_SMALL, .still = true};
    g_autoptr(btp_picture) first = touch(1, 7, 1, still);
    g_autoptr(btp_picture) second = touch(1, 7, 2, still);
    g_autoptr(btp_picture) moved = touch(1, 7, 1, (btp_synth_options){.sensor = BTP_SYNTH_SMALL});
    g_autoptr(btp_picture) other_number = touch(1, 8, 1, still);
    g_autoptr(btp_picture) other_seed = touch(2, 7, 1, still);

    g_assert_cmpfloat(correlation(first, second), >, 0.7);
    g_assert_cmpfloat(correlation(first, second), <, 0.99);
    g_assert_cmpfloat(correlation(first, moved), <, 0.3);
    g_assert_cmpfloat(correlation(first, other_number), <, 0.3);
    g_assert_cmpfloat(correlation(first, other_seed), <, 0.3);
}

static void test_scale_enlarges_the_same_touch(void)
{
    g_autoptr(btp_picture) plain = touch(1, 4, 2, (btp_synth_options){.sensor = BTP_SYNTH_SMALL});
    g_autoptr(btp_picture) large =
        touch(1, 4, 2, (btp_synth_options){.sensor = BTP_SYNTH_SMALL, .scale = 3});
    g_autoptr(btp_picture) shrunk = btp_picture_new(128, 128);

    g_assert_cmpint(large->image.width, ==, 384);
    g_assert_cmpint(large->image.height, ==, 384);
    for (int i = 0; i < 128 * 128; i++)
        shrunk->pixels[i] = large->pixels[(i / 128 * 3 + 1) * 384 + i % 128 * 3 + 1];
    g_assert_cmpfloat(correlation(plain, shrunk), >, 0.99);
}

static void test_trigonometry_agrees_with_libm(void)
{
    for (int step = -499; step < 500; step++) {
        double turns = step / 1000.0;
        double x = cos(2 * G_PI * turns);
        double y = sin(2 * G_PI * turns);

        g_assert_cmpfloat_with_epsilon(btp_sine((float)turns + 3), y, 0.002);
        g_assert_cmpfloat_with_epsilon(btp_cosine((float)turns), x, 0.002);
        g_assert_cmpfloat_with_epsilon(btp_bearing((float)x, (float)y), turns, 0.002);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/synth/pixels-are-pinned", test_pixels_are_pinned);
    g_test_add_func("/synth/only-still-impressions-line-up", test_only_still_impressions_line_up);
    g_test_add_func("/synth/scale-enlarges-the-same-touch", test_scale_enlarges_the_same_touch);
    g_test_add_func("/synth/trigonometry-agrees-with-libm", test_trigonometry_agrees_with_libm);
    return g_test_run();
}
