#include "reader/reader.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/secret.h"
#include "reader/child.h"
#include "reader/lease.h"
#include "reader/report.h"
#include "reader/wording.h"

struct btp_reader {
    btp_lease *lease;
    btp_child child;
    btp_reader_info info;
    uint8_t *pixels;
};

static bool receive(const btp_reader *reader, uint8_t *bytes, size_t size, gint64 deadline,
                    GError **error)
{
    for (size_t done = 0; done < size;) {
        if (!btp_lease_wait(reader->lease, reader->child.socket, deadline, error))
            return false;

        ssize_t count = recv(reader->child.socket, bytes + done, size - done, MSG_DONTWAIT);

        if (count <= 0)
            return btp_reader_fail(error, BTP_READER_ERROR_FAILED, "btp-reader stopped");
        done += (size_t)count;
    }
    return true;
}

/* Takes a report of the expected kind; a retry may stand in for an image. */
static bool expect(const btp_reader *reader, btp_report_kind kind, btp_report *report,
                   gint64 deadline, GError **error)
{
    uint8_t bytes[BTP_REPORT_SIZE];

    if (!receive(reader, bytes, sizeof bytes, deadline, error))
        return false;
    if (!btp_report_parse(bytes, report))
        return btp_reader_fail(error, BTP_READER_ERROR_FAILED, "btp-reader sent a bad report");
    if (report->kind == BTP_REPORT_FAILED)
        return btp_reader_fail(error, report->error, report->detail);
    if (report->kind != kind && !(kind == BTP_REPORT_IMAGE && report->kind == BTP_REPORT_RETRY))
        return btp_reader_fail(error, BTP_READER_ERROR_FAILED, "btp-reader spoke out of turn");
    return true;
}

static bool ask(const btp_reader *reader, GError **error)
{
    /* A helper that has gone left its reason to be read. */
    return send(reader->child.socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1 || errno == EPIPE ||
           btp_reader_fail(error, BTP_READER_ERROR_FAILED, g_strerror(errno));
}

btp_reader *btp_reader_open(const btp_reader_options *options, gint64 deadline, GError **error)
{
    g_autoptr(btp_reader) reader = g_new0(btp_reader, 1);
    btp_report found;

    /* First, since libfprint is slow to load. The helper touches no device until it is asked. */
    if (!btp_child_start(options, &reader->child, error))
        return NULL;
    reader->lease = btp_lease_take(options, deadline, error);
    if (!reader->lease || !ask(reader, error) ||
        !expect(reader, BTP_REPORT_FOUND, &found, deadline, error))
        return NULL;
    reader->info = found.info;
    return g_steal_pointer(&reader);
}

const btp_reader_info *btp_reader_describe(const btp_reader *reader)
{
    return &reader->info;
}

bool btp_reader_arm(btp_reader *reader, gint64 deadline, GError **error)
{
    btp_report ready;

    g_clear_pointer(&reader->pixels, btp_secret_free);
    return ask(reader, error) && expect(reader, BTP_REPORT_READY, &ready, deadline, error);
}

bool btp_reader_scan(btp_reader *reader, gint64 deadline, btp_scan *scan, GError **error)
{
    btp_report report;

    g_clear_pointer(&reader->pixels, btp_secret_free);
    if (!expect(reader, BTP_REPORT_IMAGE, &report, deadline, error))
        return false;
    if (report.kind == BTP_REPORT_RETRY) {
        *scan = (btp_scan){.retry = report.retry};
        return true;
    }

    size_t size = (size_t)report.width * (size_t)report.height;

    reader->pixels = btp_secret_new(size, 1);
    *scan = (btp_scan){.image = {report.width, report.height, reader->pixels}};
    return receive(reader, reader->pixels, size, deadline, error);
}

void btp_reader_close(btp_reader *reader)
{
    if (!reader)
        return;
    btp_secret_free(reader->pixels);
    if (reader->child.pid)
        btp_child_stop(&reader->child, BTP_LEASE_CLOSE_TIME);
    btp_lease_free(reader->lease);
    g_free(reader);
}
