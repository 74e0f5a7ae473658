/* btp-reader: the only program that loads libfprint. See reader/report.h for what it says. */
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/harden.h"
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
    /* libfprint frees scans and minutiae unwiped, so have the allocator overwrite them. */
    mallopt(M_PERTURB, 0xff);

    FpDevice *device = btp_discover(&report);

    btp_capture_send(&report);
    btp_harden_process();
    if (device)
        btp_capture_serve(device);
    /* libfprint's threads never stop, so exit handlers would race with them. */
    _exit(0);
}
