/* What a compromised btp-reader could send to its root parent. */
#include <string.h>

#include "fuzz.h"
#include "reader/report.h"
#include "reader/wording.h"

void btp_fuzz_setup(void)
{
    static const btp_report reports[] = {
        {.kind = BTP_REPORT_FOUND, .info = {"elan/04f3:0c26", "Elan", true, true}},
        {.kind = BTP_REPORT_READY},
        {.kind = BTP_REPORT_RETRY, .retry = BTP_RETRY_LIFT},
        {.kind = BTP_REPORT_IMAGE, .width = BTP_IMAGE_MAX_SIDE, .height = 768},
        {.kind = BTP_REPORT_FAILED, .error = BTP_READER_ERROR_BUSY, .detail = "fprintd"},
    };
    uint8_t bytes[BTP_REPORT_SIZE];

    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        btp_report_encode(&reports[i], bytes);
        btp_fuzz_add_seed(bytes, sizeof bytes);
    }
}

static void assert_printable(const char *text)
{
    for (; *text; text++)
        g_assert(*text >= ' ' && *text <= '~');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    uint8_t bytes[BTP_REPORT_SIZE] = {0};
    btp_report report;

    memcpy(bytes, data, MIN(size, sizeof bytes));
    if (!btp_report_parse(bytes, &report))
        return 0;

    assert_printable(report.info.model);
    assert_printable(report.info.name);
    if (report.kind == BTP_REPORT_IMAGE) {
        g_assert(report.width > 0 && report.height > 0);
        g_assert(report.width * report.height <= BTP_IMAGE_MAX_PIXELS);
    } else if (report.kind == BTP_REPORT_RETRY) {
        g_assert(*btp_retry_advice(report.retry));
    } else if (report.kind == BTP_REPORT_FAILED) {
        btp_reader_fail(&error, report.error, report.detail);
        assert_printable(error->message);
    }
    return 0;
}
