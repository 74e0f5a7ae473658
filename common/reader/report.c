#include "reader/report.h"

#include "base/cursor.h"

bool btp_report_image_fits(int64_t width, int64_t height)
{
    return width > 0 && width <= BTP_IMAGE_MAX_SIDE && height > 0 && height <= BTP_IMAGE_MAX_SIDE &&
           width * height <= BTP_IMAGE_MAX_PIXELS;
}

/* These texts reach logs and terminals, so they may hold no control character. */
static bool take_text(btp_source *source, char text[BTP_READER_TEXT_SIZE])
{
    size_t length = 0;

    btp_take_copy(source, text, BTP_READER_TEXT_SIZE);
    while (length < BTP_READER_TEXT_SIZE - 1 && g_ascii_isprint(text[length]))
        length++;
    return text[length] == '\0';
}

bool btp_report_parse(const uint8_t bytes[BTP_REPORT_SIZE], btp_report *report)
{
    btp_source source = {.at = bytes, .left = BTP_REPORT_SIZE};

    report->kind = btp_take_u8(&source);
    report->retry = btp_take_u8(&source);
    report->error = btp_take_u8(&source);
    report->info.swipe = btp_take_u8(&source);
    report->info.built_in = btp_take_u8(&source);
    report->width = btp_take_u16(&source);
    report->height = btp_take_u16(&source);
    if (!take_text(&source, report->info.model) || !take_text(&source, report->info.name) ||
        !take_text(&source, report->detail))
        return false;

    switch (report->kind) {
    case BTP_REPORT_FOUND:
        return report->info.model[0] != '\0';
    case BTP_REPORT_READY:
        return true;
    case BTP_REPORT_RETRY:
        return report->retry >= BTP_RETRY_GENERAL && report->retry <= BTP_RETRY_LIFT;
    case BTP_REPORT_IMAGE:
        return btp_report_image_fits(report->width, report->height);
    case BTP_REPORT_FAILED:
        /* The later errors are for the parent to notice, not for the helper to claim. */
        return report->error <= BTP_READER_ERROR_TOO_HOT;
    }
    return false;
}
