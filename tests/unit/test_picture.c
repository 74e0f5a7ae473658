#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

#include "eval/dataset.h"

static char *scratch;

static void empty_scratch(void)
{
    g_autoptr(GDir) dir = g_dir_open(scratch, 0, NULL);
    const char *name;

    while ((name = g_dir_read_name(dir))) {
        g_autofree char *path = g_build_filename(scratch, name, NULL);

        g_assert_cmpint(remove(path), ==, 0);
    }
}

static char *put(const char *name, const char *bytes, gssize size)
{
    char *path = g_build_filename(scratch, name, NULL);

    g_assert_true(g_file_set_contents(path, bytes, size, NULL));
    return path;
}

static btp_picture *load_bytes(const char *bytes, gssize size, GError **error)
{
    g_autofree char *path = put("image", bytes, size);

    return btp_picture_load(path, error);
}

static void assert_refused(const char *bytes, gssize size, const char *reason)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(load_bytes(bytes, size, &error));
    g_assert_true(g_str_has_prefix(error->message, scratch));
    if (!strstr(error->message, reason))
        g_error("'%s' lacks '%s'", error->message, reason);
}

/* An odd width makes the formats pad their rows. */
static btp_picture *every_grey(void)
{
    btp_picture *picture = btp_picture_new(37, 29);

    for (int i = 0; i < 37 * 29; i++)
        picture->pixels[i] = (uint8_t)(i * 7);
    return picture;
}

static GBytes *encode(const btp_picture *picture, const char *format)
{
    g_autofree char *path =
        g_build_filename(scratch, g_str_equal(format, "pgm") ? "own.pgm" : "own.png", NULL);
    char *bytes;
    size_t size;

    g_assert_true(btp_picture_save(&picture->image, path, NULL));
    if (g_str_has_suffix(path, format)) {
        g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    } else {
        g_autoptr(GdkPixbuf) pixbuf = gdk_pixbuf_new_from_file(path, NULL);

        g_assert_true(gdk_pixbuf_save_to_buffer(pixbuf, &bytes, &size, format, NULL, NULL));
    }
    return g_bytes_new_take(bytes, size);
}

static void test_format(const void *format)
{
    g_autoptr(btp_picture) original = every_grey();
    g_autoptr(GBytes) file = encode(original, format);
    const char *bytes = g_bytes_get_data(file, NULL);
    gssize size = (gssize)g_bytes_get_size(file);
    g_autoptr(btp_picture) loaded = load_bytes(bytes, size, NULL);

    g_assert_nonnull(loaded);
    g_assert_cmpint(loaded->image.width, ==, 37);
    g_assert_cmpint(loaded->image.height, ==, 29);
    g_assert_cmpint(memcmp(loaded->pixels, original->pixels, 37 * 29), ==, 0);
    assert_refused(bytes, size / 2, "not a whole");
    assert_refused(bytes, size * 4 / 5, "not a whole");

    g_autoptr(btp_picture) wide = btp_picture_new(BTP_IMAGE_MAX_SIDE + 1, 2);
    g_autoptr(GBytes) too_wide = encode(wide, format);

    assert_refused(g_bytes_get_data(too_wide, NULL), (gssize)g_bytes_get_size(too_wide),
                   "over the limit");
}

static void test_pgm_as_people_save_it(void)
{
    static const char *const files[] = {
        "P2\r\n# Created by an editor\r\n2 1\r\n255\r\n17 255\r\n",
        "P2\n2 1\n15\n1 15\n",
        "P5\n2 1\n65535\n\x11\x11\xff\xff",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(btp_picture) loaded = load_bytes(files[i], -1, &error);

        g_assert_no_error(error);
        g_assert_cmpint(loaded->pixels[0], ==, 17);
        g_assert_cmpint(loaded->pixels[1], ==, 255);
    }
}

static void test_refusals(void)
{
    g_autoptr(btp_picture) original = every_grey();
    g_autoptr(GBytes) jpeg = encode(original, "jpeg");

    assert_refused("", 0, "empty");
    assert_refused("version 1\noid sha256:0\n", -1, "not a whole");
    assert_refused(g_bytes_get_data(jpeg, NULL), (gssize)g_bytes_get_size(jpeg), "jpeg");
    /* Only a header: the limit is applied before any pixel is wanted. */
    assert_refused("P5\n2000 2000\n255\nxx", -1, "over the limit");
    assert_refused("P5\n100000 100000\n255\nxx", -1, "over the limit");
}

static void put_image(const char *name)
{
    g_free(put(name, "P5\n1 1\n255\nx", -1));
}

static void test_dataset_order(void)
{
    static const char *const names[] = {"a_b_2.pgm", "a_b_10.PGM", "f9_1.pgm", "f10_01.pgm"};

    empty_scratch();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        put_image(names[i]);
    g_free(put("README.txt", "text", -1));
    g_free(put("._f9_2.pgm", "a Mac's metadata", -1));

    g_autoptr(btp_dataset) set = btp_dataset_load(scratch, NULL);

    g_assert_cmpint(set->sample_count, ==, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(set->samples[i].file, ==, names[i]);
    g_assert_cmpint(set->finger_count, ==, 3);
    g_assert_cmpstr(set->fingers[0].name, ==, "a_b");
    g_assert_cmpint(set->fingers[0].count, ==, 2);
    g_assert_cmpint(set->fingers[2].samples[0].finger, ==, 2);
    g_assert_cmpint(set->fingers[2].samples[0].image.pixels[0], ==, 'x');
}

static void test_dataset_refusals(void)
{
    static const char *const cases[][2] = {
        {"finger.png", "FINGER_IMPRESSION"}, {"f_1 (copy).png", "FINGER_IMPRESSION"},
        {"f\t_1.png", "plain text"},         {"f_01.png", "same impression"},
        {"f_2.png", "f_2.png: not a whole"},
    };
    g_autoptr(GError) error = NULL;

    empty_scratch();
    g_assert_null(btp_dataset_load(scratch, &error));
    g_assert_nonnull(strstr(error->message, "no PNG"));
    put_image("f_1.pgm");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = put(cases[i][0], "no image", -1);

        g_clear_error(&error);
        g_assert_null(btp_dataset_load(scratch, &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
        g_assert_cmpint(remove(path), ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scratch = g_dir_make_tmp("btp-picture-XXXXXX", NULL);
    g_test_add_data_func("/picture/png", "png", test_format);
    g_test_add_data_func("/picture/tiff", "tiff", test_format);
    g_test_add_data_func("/picture/bmp", "bmp", test_format);
    g_test_add_data_func("/picture/pgm", "pgm", test_format);
    g_test_add_func("/picture/pgm-as-people-save-it", test_pgm_as_people_save_it);
    g_test_add_func("/picture/refusals", test_refusals);
    g_test_add_func("/dataset/order", test_dataset_order);
    g_test_add_func("/dataset/refusals", test_dataset_refusals);

    int status = g_test_run();

    empty_scratch();
    remove(scratch);
    return status;
}
