#include "store/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "store/area.h"

#define PATIENCE (5 * G_TIME_SPAN_SECOND)
#define RETRY_INTERVAL (2 * G_TIME_SPAN_MILLISECOND)

struct btp_lock {
    int fd;
};

G_STATIC_ASSERT(sizeof(off_t) > sizeof(uid_t));

/* Polls, because the blocking call takes no deadline. */
static bool wait_for(int fd, const struct flock *range, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + PATIENCE;

    while (fcntl(fd, F_OFD_SETLK, range) != 0) {
        if (errno != EAGAIN)
            return btp_fail_errno(error, "lock", "the store");
        if (g_get_monotonic_time() > deadline)
            return btp_fail(error, BUSY, "another process keeps the store locked");
        g_usleep(RETRY_INTERVAL);
    }
    return true;
}

static btp_lock *lock_range(const btp_store *store, off_t start, off_t length, GError **error)
{
    const struct flock range = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    g_autoptr(btp_directory) state = btp_area_open(store, BTP_AREA_STATE, BTP_CREATE, error);
    /* Private, since whoever can read a file can hold a lock on it. */
    int fd =
        state ? btp_directory_open_file(state, "lock", O_RDWR | O_CREAT, BTP_PRIVATE, error) : -1;

    if (fd < 0)
        return NULL;

    g_autoptr(btp_lock) lock = g_new(btp_lock, 1);

    lock->fd = fd;
    return wait_for(fd, &range, error) ? g_steal_pointer(&lock) : NULL;
}

btp_lock *btp_lock_account(const btp_store *store, uid_t uid, GError **error)
{
    return lock_range(store, uid, 1, error);
}

btp_lock *btp_lock_everyone(const btp_store *store, GError **error)
{
    return lock_range(store, 0, 0, error);
}

void btp_lock_release(btp_lock *lock)
{
    close(lock->fd);
    g_free(lock);
}
