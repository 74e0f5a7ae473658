#pragma once

#include <stdbool.h>

/* False also where logind does not answer: the worst that follows is a wait for the timeout. */
bool btp_lid_is_shut(void);
