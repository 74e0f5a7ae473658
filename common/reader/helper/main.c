/* btp-reader: the only program that loads libfprint. See reader/report.h for what it says. */
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reader/helper/capture.h"
#include "reader/helper/discover.h"

int main(int argc, G_GNUC_UNUSED char **argv)
{
    struct stat input;
    btp_report report;

    if (argc != 1 || fstat(STDIN_FILENO, &input) < 0 || !S_ISSOCK(input.st_mode)) {
        g_printerr("btp-reader is started by btp-verifyd and btp-enroll, not by hand.\n");
        return 2;
    }
    prctl(PR_SET_DUMPABLE, 0);
    /* libfprint's threads do little, and a heap for each only delays the start. */
    mallopt(M_ARENA_MAX, 1);
    if (!btp_capture_await_request())
        _exit(0);

    FpDevice *device = btp_discover(&report);

    btp_capture_send(&report);
    if (device)
        btp_capture_serve(device);
    /* libfprint's threads never stop, so exit handlers would race with them. */
    _exit(0);
}
