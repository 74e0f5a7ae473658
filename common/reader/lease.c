/*
 * Processes settle who has the reader through byte locks on one empty file, which die with their
 * owner and need no daemon. Byte 0 is the reader. Byte 1 + claim is shared by all who make that
 * claim.
 */
#include "reader/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "reader/wording.h"

#define QUEUE_TIME (BTP_LEASE_CLOSE_TIME + G_TIME_SPAN_SECOND)

enum {
    QUEUE_TICK_MS = 4,
    HOLD_TICK_MS = 50,
};

struct btp_lease {
    int lock_fd;
    btp_reader_options options;
    time_t slept;
};

static bool lock_byte(const btp_lease *lease, short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_start = byte, .l_len = 1};

    return fcntl(lease->lock_fd, F_OFD_SETLK, &range) == 0;
}

static bool outranked(const btp_lease *lease)
{
    struct flock above = {.l_type = F_WRLCK, .l_start = 2 + lease->options.claim};

    return fcntl(lease->lock_fd, F_OFD_GETLK, &above) < 0 || above.l_type != F_UNLCK;
}

/* Since boot, and at most a second too few. A delay between the readings only lowers it. */
static time_t seconds_slept(void)
{
    struct timespec total;

    clock_gettime(CLOCK_BOOTTIME, &total);
    return total.tv_sec - g_get_monotonic_time() / G_TIME_SPAN_SECOND;
}

static bool check(const btp_lease *lease, btp_claim *claim, GError **error)
{
    return !lease->options.check || lease->options.check(lease->options.data, claim, error);
}

/* Waits one tick at most. What ends the lease counts before anything that `fd` has to say. */
static bool tick(const btp_lease *lease, struct pollfd *watched, int tick_ms, gint64 deadline,
                 GError **error)
{
    struct pollfd fds[] = {{.fd = lease->options.cancel_fd, .events = POLLIN}, *watched};

    if (poll(fds, G_N_ELEMENTS(fds), tick_ms) < 0 && errno != EINTR)
        return btp_reader_fail(error, BTP_READER_ERROR_FAILED, g_strerror(errno));
    if (fds[0].revents)
        return btp_reader_fail(error, BTP_READER_ERROR_CANCELLED, NULL);
    /* A reader loses its state in sleep, and a touch from before it must not count after. */
    if (seconds_slept() > lease->slept + 2)
        return btp_reader_fail(error, BTP_READER_ERROR_SUSPENDED, NULL);
    if (g_get_monotonic_time() >= deadline)
        return btp_reader_fail(error, BTP_READER_ERROR_TIMEOUT, NULL);
    *watched = fds[1];
    return watched->revents || check(lease, &(btp_claim){0}, error);
}

static bool queue(const btp_lease *lease, gint64 deadline, GError **error)
{
    gint64 give_up = MIN(deadline, g_get_monotonic_time() + QUEUE_TIME);
    struct pollfd nothing = {.fd = -1};

    while (outranked(lease) || !lock_byte(lease, F_WRLCK, 0)) {
        if (g_get_monotonic_time() >= give_up)
            return btp_reader_fail(error, BTP_READER_ERROR_BUSY,
                                   "another login or enrolment has it");
        if (!tick(lease, &nothing, QUEUE_TICK_MS, G_MAXINT64, error))
            return false;
    }
    return true;
}

btp_lease *btp_lease_take(const btp_reader_options *options, gint64 deadline, GError **error)
{
    g_autofree char *path = g_build_filename(options->run_directory, "reader.lock", NULL);
    g_autoptr(btp_lease) lease = g_new(btp_lease, 1);

    *lease = (btp_lease){.lock_fd = -1, .options = *options, .slept = seconds_slept()};
    if (!check(lease, &lease->options.claim, error))
        return NULL;
    /* Whoever could open the file could lock it for ever. */
    lease->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (lease->lock_fd < 0 || !lock_byte(lease, F_RDLCK, 1 + lease->options.claim)) {
        g_autofree char *detail = g_strdup_printf("%s: %s", path, g_strerror(errno));

        btp_reader_fail(error, BTP_READER_ERROR_FAILED, detail);
        return NULL;
    }
    return queue(lease, deadline, error) ? g_steal_pointer(&lease) : NULL;
}

bool btp_lease_wait(const btp_lease *lease, int fd, gint64 deadline, GError **error)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};

    while (!watched.revents) {
        if (!tick(lease, &watched, HOLD_TICK_MS, deadline, error))
            return false;
        if (outranked(lease))
            return btp_reader_fail(error, BTP_READER_ERROR_BUSY,
                                   "a more urgent login or enrolment took it");
    }
    return true;
}

void btp_lease_free(btp_lease *lease)
{
    if (lease && lease->lock_fd >= 0)
        close(lease->lock_fd);
    g_free(lease);
}
