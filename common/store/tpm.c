#include "store/tpm.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/program.h"
#include "base/secret.h"

#define HELPER "btp-tpm"
/* A slow TPM takes seconds to derive its primary key. */
#define PATIENCE_SECONDS 10

struct btp_tpm_job {
    const char *verb;
    GPid pid; /* 0 once reaped */
    int output;
    int complaints;
};

/* Filled before the child exists, so that writing can neither block nor raise SIGPIPE. */
static int pipe_holding(GBytes *input)
{
    size_t size = g_bytes_get_size(input);
    int ends[2];

    if (size > BTP_TPM_MAX_SIZE || pipe2(ends, O_CLOEXEC) != 0)
        return -1;

    bool filled = write(ends[1], g_bytes_get_data(input, NULL), size) == (ssize_t)size;

    close(ends[1]);
    if (!filled)
        close(ends[0]);
    return filled ? ends[0] : -1;
}

btp_tpm_job *btp_tpm_start(btp_tpm_task task, const char *device, GBytes *input, GError **error)
{
    btp_tpm_job job = {.verb = task == BTP_TPM_SEAL ? "seal" : "unseal"};
    g_autofree char *directory = btp_program_directory(NULL);
    const char *const arguments[] = {"./" HELPER, job.verb, device, NULL};
    const char *const environment[] = {"TSS2_LOG=all+none", NULL};
    g_autoptr(GError) cause = NULL;
    int source = directory ? pipe_holding(input) : -1;

    if (source < 0) {
        btp_fail(error, HOST_KEY, "cannot start " HELPER);
        return NULL;
    }
    g_spawn_async_with_pipes_and_fds(
        directory, arguments, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, NULL,
        NULL, source, -1, -1, NULL, NULL, 0, &job.pid, NULL, &job.output, &job.complaints, &cause);
    close(source);
    if (cause) {
        btp_fail(error, HOST_KEY, "cannot %s the host key: %s", job.verb, cause->message);
        return NULL;
    }
    return g_memdup2(&job, sizeof job);
}

int btp_tpm_fd(const btp_tpm_job *job)
{
    return job->output;
}

/* The size read, up to the end of the stream or of the buffer; -1 on failure or at the deadline. */
static ssize_t read_until(gint64 deadline, int fd, void *buffer, size_t capacity)
{
    struct pollfd stream = {.fd = fd, .events = POLLIN};
    size_t size = 0;
    ssize_t count;

    do {
        gint64 left = MAX(deadline - g_get_monotonic_time(), 0) / G_TIME_SPAN_MILLISECOND;

        if (TEMP_FAILURE_RETRY(poll(&stream, 1, (int)left)) != 1)
            return -1;
        count = read(fd, (uint8_t *)buffer + size, capacity - size);
        size += (size_t)MAX(count, 0);
    } while (count > 0);
    return count < 0 ? -1 : (ssize_t)size;
}

static bool reap(btp_tpm_job *job)
{
    int status = -1;

    TEMP_FAILURE_RETRY(waitpid(job->pid, &status, 0));
    job->pid = 0;
    return status == 0;
}

GBytes *btp_tpm_finish(btp_tpm_job *job, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    btp_autosecret uint8_t *output = btp_secret_new(BTP_TPM_MAX_SIZE + 1, 1);
    ssize_t size = read_until(deadline, job->output, output, BTP_TPM_MAX_SIZE + 1);
    char complaint[256] = "";

    if (size < 0 || size > BTP_TPM_MAX_SIZE) {
        btp_fail(error, HOST_KEY, "the TPM did not %s the host key in time", job->verb);
        return NULL;
    }
    if (reap(job))
        return btp_secret_bytes(g_steal_pointer(&output), (size_t)size);

    read_until(deadline, job->complaints, complaint, sizeof complaint - 1);
    btp_fail(error, HOST_KEY, "the TPM cannot %s the host key: %s", job->verb, complaint);
    return NULL;
}

void btp_tpm_job_free(btp_tpm_job *job)
{
    if (job->pid) {
        kill(job->pid, SIGKILL);
        reap(job);
    }
    close(job->output);
    close(job->complaints);
    g_free(job);
}
