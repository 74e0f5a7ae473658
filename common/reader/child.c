#include "reader/child.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/program.h"
#include "reader/wording.h"

#define KILL_TIME (500 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    uid_t uid; /* 0 to stay as we are */
    gid_t gid;
} identity;

static bool find_identity(const btp_reader_options *options, identity *who, GError **error)
{
    if (options->as_caller)
        return true;

    const struct passwd *account = getpwnam(BTP_READER_ACCOUNT);

    if (!account || account->pw_uid == 0 || account->pw_gid == 0)
        return btp_reader_fail(error, BTP_READER_ERROR_FAILED,
                               "there is no unprivileged account '" BTP_READER_ACCOUNT
                               "': run systemd-sysusers");
    *who = (identity){.uid = account->pw_uid, .gid = account->pw_gid};
    return true;
}

/* Runs between fork and exec, so that not even libfprint's constructors see privileges. */
static void confine(void *data)
{
    const identity *who = data;
    const struct rlimit none = {0, 0};
    const struct rlimit unlimited = {RLIM_INFINITY, RLIM_INFINITY};

    /* Lets the helper keep scans out of swap. Containers and ordinary users may be refused. */
    (void)setrlimit(RLIMIT_MEMLOCK, &unlimited);
    /* A session of its own keeps the helper from the terminal, where passwords are typed. */
    if (setsid() < 0 || setrlimit(RLIMIT_CORE, &none) < 0)
        _exit(1);
    if (who->uid && (setgroups(0, NULL) < 0 || setresgid(who->gid, who->gid, who->gid) < 0 ||
                     setresuid(who->uid, who->uid, who->uid) < 0))
        _exit(1);
    /* Changing uid clears the death signal, so it is set last. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
        _exit(1);
}

/* Built up from nothing: libfprint obeys variables that supply scans or dump USB traffic. */
static GStrv helper_environment(const btp_reader_options *options)
{
    /* Where the helper is only the caller again, it follows the caller into umockdev-run. */
    static const char *const replay[] = {"LD_PRELOAD", "UMOCKDEV_DIR", "FP_DEVICE_EMULATION"};
    const char *virtual_socket = g_getenv("FP_VIRTUAL_IMAGE");
    GStrv environment = g_new0(char *, 1);

    if (options->driver) {
        /* libfprint renamed this variable in 1.94.7. */
        environment = g_environ_setenv(environment, "FP_DRIVERS_WHITELIST", options->driver, TRUE);
        environment = g_environ_setenv(environment, "FP_DRIVERS_ALLOWLIST", options->driver, TRUE);
    }
    if (g_strcmp0(options->driver, "virtual_image") == 0 && virtual_socket && *virtual_socket) {
        g_autofree char *path = g_canonicalize_filename(virtual_socket, NULL);

        environment = g_environ_setenv(environment, "FP_VIRTUAL_IMAGE", path, TRUE);
    }
    for (size_t i = 0; options->as_caller && i < G_N_ELEMENTS(replay); i++)
        if (g_getenv(replay[i]))
            environment = g_environ_setenv(environment, replay[i], g_getenv(replay[i]), TRUE);
    return environment;
}

/* A relative name needs no right to search the directories above, which the account may lack. */
static bool spawn_beside_program(GStrv environment, identity *who, int input, GPid *pid,
                                 GError **error)
{
    static const char *const arguments[] = {"./btp-reader", NULL};
    g_autofree char *directory = btp_program_directory(error);

    return directory &&
           g_spawn_async_with_pipes_and_fds(
               directory, arguments, (const char *const *)environment,
               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
               confine, who, input, -1, -1, NULL, NULL, 0, pid, NULL, NULL, NULL, error);
}

bool btp_child_start(const btp_reader_options *options, btp_child *child, GError **error)
{
    g_auto(GStrv) environment = helper_environment(options);
    g_autoptr(GError) cause = NULL;
    identity who = {0};
    int ends[2];

    if (!find_identity(options, &who, error))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return btp_reader_fail(error, BTP_READER_ERROR_FAILED, g_strerror(errno));

    bool started = spawn_beside_program(environment, &who, ends[1], &child->pid, &cause);

    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return btp_reader_fail(error, BTP_READER_ERROR_FAILED, cause->message);
    }
    child->socket = ends[0];
    return true;
}

/* Leaves the process unreaped, so that its id cannot pass to another before it is signalled. */
static void await_exit(GPid pid, GTimeSpan limit)
{
    gint64 deadline = g_get_monotonic_time() + limit;
    siginfo_t exited = {0};

    while (waitid(P_PID, (id_t)pid, &exited, WEXITED | WNOHANG | WNOWAIT) == 0 && !exited.si_pid &&
           g_get_monotonic_time() < deadline)
        g_usleep(2 * G_TIME_SPAN_MILLISECOND);
}

void btp_child_stop(btp_child *child, GTimeSpan grace)
{
    close(child->socket);
    await_exit(child->pid, grace);
    kill(-child->pid, SIGKILL);
    /* A process stuck in a USB call may outlast even that. */
    await_exit(child->pid, KILL_TIME);
    waitpid(child->pid, NULL, WNOHANG);
}
