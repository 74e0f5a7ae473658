/* Takes touches from a device for the parent, which is on standard input. */
#pragma once

#include <fprint.h>

#include "reader/report.h"

/* False once the parent has hung up. */
bool btp_capture_await_request(void);
void btp_capture_send(const btp_report *report);
/* Returns, with the device closed, once the parent hangs up or the device fails. */
void btp_capture_serve(FpDevice *device);
