/* Preloaded to feign a minute's suspension, from when the file named by SLEPT_FILE appears. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    const char *file = clock_id == CLOCK_BOOTTIME ? getenv("SLEPT_FILE") : NULL;

    if (file && access(file, F_OK) == 0)
        tp->tv_sec += 60;
    return result;
}
