/* Processor time, which other work on the machine hardly changes. */
#pragma once

#include <time.h>

static inline double btp_cpu_ms(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
