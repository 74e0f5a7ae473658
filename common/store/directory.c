#include "store/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/secret.h"

#define DRAFT_SUFFIX ".new"
#define SECTOR_SIZE 512

static char *path_of(const btp_directory *directory, const char *name)
{
    return g_build_filename(directory->path, name, NULL);
}

static bool fail_to_open(const char *path, GError **error)
{
    if (errno == ENOENT)
        return btp_fail(error, ABSENT, "%s is missing", path);
    if (errno == ELOOP)
        return btp_fail(error, UNSAFE, "%s is a symbolic link", path);
    return btp_fail_errno(error, "open", path);
}

static bool check(const btp_store *store, int fd, const char *path, mode_t type,
                  btp_exposure exposure, struct stat *status, GError **error)
{
    if (fstat(fd, status) != 0)
        return btp_fail_errno(error, "examine", path);
    if ((status->st_mode & S_IFMT) != type)
        return btp_fail(error, UNSAFE, "%s is not a %s", path,
                        type == S_IFDIR ? "directory" : "regular file");
    if (status->st_uid != 0 && status->st_uid != store->owner)
        return btp_fail(error, UNSAFE, "%s belongs to uid %u, not to uid %u", path, status->st_uid,
                        store->owner);
    if (status->st_mode &
        (store->group_may_write && status->st_gid == getegid() ? S_IWOTH : S_IWGRP | S_IWOTH))
        return btp_fail(error, UNSAFE, "%s can be written by other users (chmod go-w)", path);
    if (exposure == BTP_PRIVATE && status->st_mode & (S_IRGRP | S_IROTH))
        return btp_fail(error, UNSAFE, "%s can be read by other users (chmod go-r)", path);
    return true;
}

static int open_checked(const btp_directory *directory, const char *name, int flags, mode_t type,
                        btp_exposure exposure, struct stat *status, GError **error)
{
    g_autofree char *path = path_of(directory, name);
    /* Without O_NONBLOCK, a FIFO in the file's place would hang the login. */
    int fd = openat(directory->fd, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
                    S_IRUSR | S_IWUSR);

    if (fd < 0) {
        fail_to_open(path, error);
    } else if (!check(directory->store, fd, path, type, exposure, status, error)) {
        close(fd);
        fd = -1;
    }
    return fd;
}

static btp_directory *directory_new(const btp_store *store, const char *path, int fd)
{
    btp_directory *directory = g_new(btp_directory, 1);

    *directory = (btp_directory){.store = store, .path = g_strdup(path), .fd = fd};
    return directory;
}

btp_directory *btp_directory_open(const btp_store *store, const char *name, btp_opening opening,
                                  GError **error)
{
    g_autofree char *path = g_build_filename(store->root, name, NULL);

    if (opening == BTP_CREATE && store->scratch && g_mkdir_with_parents(path, 0755) != 0) {
        btp_set_errno_error(error, "create", path);
        return NULL;
    }

    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0) {
        fail_to_open(path, error);
        return NULL;
    }
    return directory_new(store, path, fd);
}

static bool sync_directory(const btp_directory *directory, GError **error)
{
    return fsync(directory->fd) == 0 || btp_fail_errno(error, "flush", directory->path);
}

static bool create_directory(const btp_directory *parent, const char *name, mode_t mode,
                             GError **error)
{
    g_autofree char *path = path_of(parent, name);
    /* sudo passes on its caller's umask, and run/btp must stay open to screen lockers. */
    mode_t callers_mask = umask(0);
    int result = mkdirat(parent->fd, name, mode);

    umask(callers_mask);
    if (result == 0)
        return sync_directory(parent, error);
    return errno == EEXIST || btp_fail_errno(error, "create", path);
}

btp_directory *btp_directory_enter(const btp_directory *parent, const char *name,
                                   btp_opening opening, mode_t mode, GError **error)
{
    if (opening == BTP_CREATE && !create_directory(parent, name, mode, error))
        return NULL;

    g_autofree char *path = path_of(parent, name);
    int fd = open_checked(parent, name, O_RDONLY, S_IFDIR, BTP_READABLE, &(struct stat){0}, error);

    return fd < 0 ? NULL : directory_new(parent->store, path, fd);
}

void btp_directory_free(btp_directory *directory)
{
    close(directory->fd);
    g_free(directory->path);
    g_free(directory);
}

int btp_directory_open_file(const btp_directory *directory, const char *name, int flags,
                            btp_exposure exposure, GError **error)
{
    return open_checked(directory, name, flags, S_IFREG, exposure, &(struct stat){0}, error);
}

GBytes *btp_directory_read(const btp_directory *directory, const char *name, btp_exposure exposure,
                           size_t limit, GError **error)
{
    struct stat status;
    int fd = open_checked(directory, name, O_RDONLY, S_IFREG, exposure, &status, error);

    if (fd < 0)
        return NULL;

    g_autofree char *path = path_of(directory, name);
    /* Most files are far below their limit, and all of the buffer has to be wiped. */
    size_t room = MIN(limit, (size_t)status.st_size) + 1;
    btp_autosecret uint8_t *bytes = btp_secret_new(room, 1);
    size_t size = 0;
    ssize_t count;

    while ((count = TEMP_FAILURE_RETRY(read(fd, bytes + size, room - size))) > 0)
        size += (size_t)count;
    if (count < 0)
        btp_set_errno_error(error, "read", path);
    close(fd);
    return count < 0 ? NULL : btp_secret_bytes(g_steal_pointer(&bytes), size);
}

static bool write_durably(int fd, GBytes *contents)
{
    size_t left;
    const uint8_t *at = g_bytes_get_data(contents, &left);

    while (left > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, at, left));

        if (count <= 0)
            return false;
        at += count;
        left -= (size_t)count;
    }
    return fdatasync(fd) == 0;
}

/*
 * Not g_file_set_contents: its drafts have random names, so one that a crash left behind would
 * keep a seed past its revocation.
 */
bool btp_directory_write(const btp_directory *directory, const char *name, GBytes *contents,
                         GError **error)
{
    g_autofree char *path = path_of(directory, name);
    g_autofree char *draft = g_strconcat(name, DRAFT_SUFFIX, NULL);

    unlinkat(directory->fd, draft, 0);

    int fd = openat(directory->fd, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0)
        return btp_fail_errno(error, "write", path);

    bool written =
        write_durably(fd, contents) && renameat(directory->fd, draft, directory->fd, name) == 0;

    if (!written) {
        btp_set_errno_error(error, "write", path);
        unlinkat(directory->fd, draft, 0);
    }
    close(fd);
    return written && sync_directory(directory, error);
}

bool btp_directory_write_sector(const btp_directory *directory, const char *name, GBytes *contents,
                                GError **error)
{
    g_autofree char *path = path_of(directory, name);
    struct stat status;
    int fd = open_checked(directory, name, O_WRONLY, S_IFREG, BTP_READABLE, &status, NULL);
    bool written;

    g_assert(g_bytes_get_size(contents) <= SECTOR_SIZE);
    if (fd >= 0 && (size_t)status.st_size == g_bytes_get_size(contents))
        written = write_durably(fd, contents) || btp_fail_errno(error, "write", path);
    else
        written = btp_directory_write(directory, name, contents, error);
    if (fd >= 0)
        close(fd);
    return written;
}

static bool unlink_if_present(const btp_directory *directory, const char *name, GError **error)
{
    g_autofree char *path = path_of(directory, name);

    return unlinkat(directory->fd, name, 0) == 0 || errno == ENOENT ||
           btp_fail_errno(error, "remove", path);
}

bool btp_directory_remove(const btp_directory *directory, const char *name, GError **error)
{
    g_autofree char *draft = g_strconcat(name, DRAFT_SUFFIX, NULL);

    return unlink_if_present(directory, name, error) &&
           unlink_if_present(directory, draft, error) && sync_directory(directory, error);
}

GStrv btp_directory_list(const btp_directory *directory, GError **error)
{
    struct dirent **entries;
    int count = scandirat(directory->fd, ".", &entries, NULL, versionsort);

    if (count < 0) {
        btp_set_errno_error(error, "list", directory->path);
        return NULL;
    }

    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            g_strv_builder_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return g_strv_builder_end(names);
}
