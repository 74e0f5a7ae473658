/* Takes touches from a device for the parent, which is on standard input. */
#pragma once

#include <fprint.h>

#include "reader/report.h"

void btp_capture_send(const btp_report *report);
/* Returns, with the device closed, once the parent hangs up or the device fails. */
void btp_capture_serve(FpDevice *device);
