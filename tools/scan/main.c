/*
 * btp-scan, for developers and never installed: takes one touch through btp-reader, describes the
 * reader on standard error, and writes the scan to standard output as a PGM.
 */
#include <stdio.h>
#include <unistd.h>

#include "reader/reader.h"

static bool scan_once(const btp_reader_options *options, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    g_autoptr(btp_reader) reader = btp_reader_open(options, deadline, error);
    btp_scan scan = {.retry = BTP_RETRY_GENERAL};

    if (!reader)
        return false;

    const btp_reader_info *info = btp_reader_describe(reader);

    g_printerr("%s\t%s\t%s\t%s\n", info->model, info->swipe ? "swipe" : "press",
               info->built_in ? "built-in" : "external", info->name);
    while (scan.retry != BTP_RETRY_NONE) {
        if (!btp_reader_arm(reader, deadline, error))
            return false;
        g_printerr("waiting\n");
        if (!btp_reader_scan(reader, deadline, &scan, error))
            return false;
        g_printerr("%s\n", btp_retry_name(scan.retry));
    }
    printf("P5\n%d %d\n255\n", scan.image.width, scan.image.height);
    fwrite(scan.image.pixels, (size_t)scan.image.width, (size_t)scan.image.height, stdout);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc < 2 || argc > 3 || argv[1][0] == '-' || isatty(STDOUT_FILENO)) {
        g_printerr("Usage: btp-scan LOCK-DIRECTORY [DRIVER] >SCAN.pgm\n");
        return 2;
    }

    btp_reader_options options = {
        .run_directory = argv[1],
        .driver = argv[2],
        .as_caller = true,
        .cancel_fd = -1,
    };

    if (!scan_once(&options, &error)) {
        g_printerr("%s: %s\n", btp_reader_error_name((btp_reader_error)error->code),
                   error->message);
        return 1;
    }
    return fflush(stdout) != 0 || ferror(stdout);
}
