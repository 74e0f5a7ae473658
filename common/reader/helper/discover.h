/* Finds the image reader among libfprint's devices, and says what it is. */
#pragma once

#include <fprint.h>

#include "reader/report.h"

/* Fills in a FOUND report, or gives NULL and a FAILED one. The device lasts as long as the process.
 */
FpDevice *btp_discover(btp_report *report);
