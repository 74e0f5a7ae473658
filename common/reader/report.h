/*
 * What passes between a program and btp-reader, over the helper's standard input. The first byte
 * to the helper has it find and open the reader, each later one asks for a touch, and hanging up
 * closes the reader. Reports come back: FOUND once, then READY and either RETRY or IMAGE for each
 * touch, or FAILED at any time.
 */
#pragma once

#include <stdint.h>

#include "reader/reader.h"

typedef enum {
    BTP_REPORT_FOUND = 1,
    BTP_REPORT_READY,
    BTP_REPORT_RETRY,
    BTP_REPORT_IMAGE, /* followed by width * height pixels */
    BTP_REPORT_FAILED,
} btp_report_kind;

/* Fields that a kind does not use are zero. */
typedef struct {
    btp_report_kind kind;
    btp_reader_info info;
    btp_retry retry;
    int width;
    int height;
    btp_reader_error error;
    char detail[BTP_READER_TEXT_SIZE]; /* the driver's own words for the error */
} btp_report;

#define BTP_REPORT_SIZE (9 + 3 * BTP_READER_TEXT_SIZE)

bool btp_report_image_fits(int64_t width, int64_t height);
void btp_report_encode(const btp_report *report, uint8_t bytes[BTP_REPORT_SIZE]);
/* False unless every field is in range, and every text printable ASCII. */
bool btp_report_parse(const uint8_t bytes[BTP_REPORT_SIZE],
                      btp_report *report) G_GNUC_WARN_UNUSED_RESULT;
