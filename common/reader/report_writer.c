/* Apart from the parser, so that only the helper links it. */
#include "base/cursor.h"
#include "reader/report.h"

static void put_text(btp_sink *sink, const char *text)
{
    char field[BTP_READER_TEXT_SIZE] = {0};

    for (size_t i = 0; i < sizeof field - 1 && text[i]; i++)
        field[i] = g_ascii_isprint(text[i]) ? text[i] : '?';
    btp_put(sink, field, sizeof field);
}

void btp_report_encode(const btp_report *report, uint8_t bytes[BTP_REPORT_SIZE])
{
    btp_sink sink = {.at = bytes, .left = BTP_REPORT_SIZE};

    btp_put_u8(&sink, (uint8_t)report->kind);
    btp_put_u8(&sink, (uint8_t)report->retry);
    btp_put_u8(&sink, (uint8_t)report->error);
    btp_put_u8(&sink, report->info.swipe);
    btp_put_u8(&sink, report->info.built_in);
    btp_put_u16(&sink, (uint16_t)report->width);
    btp_put_u16(&sink, (uint16_t)report->height);
    put_text(&sink, report->info.model);
    put_text(&sink, report->info.name);
    put_text(&sink, report->detail);
}
