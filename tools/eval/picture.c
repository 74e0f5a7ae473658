#include "eval/picture.h"

#include <errno.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>
#include <sys/stat.h>

#include "eval/cli.h"

/* The largest image fits as 16-bit colour, or as PGM's plain text. */
#define MAX_FILE_MIB 32

static bool check_file(const char *path, GError **error)
{
    struct stat status;

    if (stat(path, &status) != 0)
        g_set_error_literal(error, BTP_TOOL_ERROR, 0, g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        g_set_error(error, BTP_TOOL_ERROR, 0, "not a regular file");
    else if (status.st_size == 0)
        g_set_error(error, BTP_TOOL_ERROR, 0, "the file is empty");
    else if (status.st_size > MAX_FILE_MIB << 20)
        g_set_error(error, BTP_TOOL_ERROR, 0, "the file is over the limit of %d MiB", MAX_FILE_MIB);
    else
        return true;
    return false;
}

static bool check_header(const char *path, GError **error)
{
    static const char *const formats[] = {"png", "tiff", "bmp", "pnm", NULL};
    int width = 0;
    int height = 0;
    GdkPixbufFormat *found = gdk_pixbuf_get_file_info(path, &width, &height);
    g_autofree char *format = found ? gdk_pixbuf_format_get_name(found) : NULL;

    if (!format)
        g_set_error(error, BTP_TOOL_ERROR, 0, "not a whole PNG, TIFF, BMP or PGM image");
    else if (!g_strv_contains(formats, format))
        g_set_error(error, BTP_TOOL_ERROR, 0, "a %s image, not PNG, TIFF, BMP or PGM", format);
    else if (MAX(width, height) > BTP_IMAGE_MAX_SIDE || width * height > BTP_IMAGE_MAX_PIXELS)
        g_set_error(error, BTP_TOOL_ERROR, 0,
                    "%d x %d pixels is over the limit of %d a side and %d in all", width, height,
                    BTP_IMAGE_MAX_SIDE, BTP_IMAGE_MAX_PIXELS);
    else
        return true;
    return false;
}

static void count_rows(G_GNUC_UNUSED GdkPixbufLoader *loader, G_GNUC_UNUSED int x,
                       G_GNUC_UNUSED int y, G_GNUC_UNUSED int width, int height, int *rows)
{
    *rows += height;
}

/* The loader takes a file that stops early for a slow download, and leaves the rest unpainted. */
static bool cut_short(const char *bytes, size_t size, const GdkPixbuf *pixbuf, int rows)
{
    /* An interlaced PNG reports each row several times. */
    bool unfinished_png = g_str_has_prefix(bytes, "\x89PNG") && !memmem(bytes, size, "IEND", 4);

    return !pixbuf || rows < gdk_pixbuf_get_height(pixbuf) || unfinished_png;
}

static GdkPixbuf *decode(const char *bytes, size_t size, GError **error)
{
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    g_autoptr(GError) damage = NULL;
    int rows = 0;

    g_signal_connect(loader, "area-updated", G_CALLBACK(count_rows), &rows);

    /* A failed write closes the loader. */
    bool whole = gdk_pixbuf_loader_write(loader, (const guchar *)bytes, size, &damage) &&
                 gdk_pixbuf_loader_close(loader, &damage);
    GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf(loader);

    if (whole && !cut_short(bytes, size, pixbuf, rows))
        return g_object_ref(pixbuf);
    g_set_error(error, BTP_TOOL_ERROR, 0, "not a whole image: %s",
                damage ? damage->message : "the file is cut short");
    return NULL;
}

static btp_picture *to_grey(const GdkPixbuf *pixbuf)
{
    btp_picture *picture =
        btp_picture_new(gdk_pixbuf_get_width(pixbuf), gdk_pixbuf_get_height(pixbuf));
    const uint8_t *row = gdk_pixbuf_read_pixels(pixbuf);
    int channels = gdk_pixbuf_get_n_channels(pixbuf);
    uint8_t *out = picture->pixels;

    for (int y = 0; y < picture->image.height; y++, row += gdk_pixbuf_get_rowstride(pixbuf)) {
        const uint8_t *pixel = row;

        for (int x = 0; x < picture->image.width; x++, pixel += channels) {
            /* Rec. 601 weights that add up to 256, so that grey passes unchanged. */
            int grey = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
            int alpha = channels == 4 ? pixel[3] : 255;

            *out++ = (uint8_t)(255 - (255 - grey) * alpha / 255);
        }
    }
    return picture;
}

btp_picture *btp_picture_load(const char *path, GError **error)
{
    g_autoptr(GdkPixbuf) pixbuf = NULL;
    g_autofree char *bytes = NULL;
    size_t size = 0;

    if (check_file(path, error) && check_header(path, error) &&
        g_file_get_contents(path, &bytes, &size, error))
        pixbuf = decode(bytes, size, error);
    if (!pixbuf) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return to_grey(pixbuf);
}

/* gdk-pixbuf reads PGM but does not write it. */
static bool save_pgm(const btp_image *image, const char *path, GError **error)
{
    g_autoptr(GString) file = g_string_new(NULL);

    g_string_printf(file, "P5\n%d %d\n255\n", image->width, image->height);
    g_string_append_len(file, (const char *)image->pixels, (gssize)image->width * image->height);
    return g_file_set_contents(path, file->str, (gssize)file->len, error);
}

bool btp_picture_save(const btp_image *image, const char *path, GError **error)
{
    if (g_str_has_suffix(path, ".pgm"))
        return save_pgm(image, path, error);

    g_autoptr(GdkPixbuf) pixbuf =
        gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, image->width, image->height);
    uint8_t *row = gdk_pixbuf_get_pixels(pixbuf);

    for (int y = 0; y < image->height; y++, row += gdk_pixbuf_get_rowstride(pixbuf))
        for (int x = 0; x < 3 * image->width; x++)
            row[x] = image->pixels[y * image->width + x / 3];
    return gdk_pixbuf_save(pixbuf, path, "png", error, NULL);
}
