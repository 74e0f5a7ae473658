#include "caller.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "libsystemd.h"

#define NOBODY_KNOWN ((uid_t)-1)

static uid_t real_uid(pid_t pid)
{
    /* The kernel escapes newlines in the process's name, so no process can forge this label. */
    static const char label[] = "\nUid:\t";
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;

    return line ? (uid_t)g_ascii_strtoull(line + strlen(label), NULL, 10) : NOBODY_KNOWN;
}

bool btp_caller_identify(int socket, btp_caller *caller)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0)
        return false;
    *caller = (btp_caller){
        .socket = socket,
        .pid = peer.pid,
        .uid = peer.uid,
        .person = peer.uid == 0 ? real_uid(peer.pid) : peer.uid,
    };
    return true;
}

/* Many local programs belong to no session. But one that connects and exits is hiding its own. */
static bool is_remote(const btp_caller *caller)
{
    g_autofree char *session = NULL;
    int found = BTP_SD(sd_peer_get_session, caller->socket, &session);

    return found >= 0 ? BTP_SD(sd_session_is_remote, session) > 0 : found == -ESRCH;
}

/* A shell opened with su still belongs to whoever logged in. */
static bool belongs_to(const btp_caller *caller, uid_t user)
{
    uid_t owner;

    return caller->person == user ||
           (BTP_SD(sd_peer_get_owner_uid, caller->socket, &owner) >= 0 && owner == user);
}

btp_whereabouts btp_caller_locate(const btp_caller *caller)
{
    g_auto(GStrv) seats = NULL;
    int seat_count = BTP_SD(sd_get_seats, &seats);
    bool occupied = false;
    bool seated = false;

    for (int i = 0; i < seat_count && !seated; i++) {
        uid_t active;

        if (BTP_SD(sd_seat_get_active, seats[i], NULL, &active) >= 0) {
            occupied = true;
            seated = belongs_to(caller, active);
        }
    }

    btp_whereabouts where = {.remote = is_remote(caller)};

    if (caller->person == 0) {
        where.claim = BTP_CLAIM_ROOT;
    } else if (seated) {
        where.claim = BTP_CLAIM_SEAT;
    } else {
        where.claim = caller->uid == 0 ? BTP_CLAIM_SETUID : BTP_CLAIM_USER;
        where.away = occupied;
    }
    return where;
}

bool btp_caller_is_neighbour(const btp_caller *caller)
{
    g_autofree char *theirs = NULL;
    g_autofree char *ours = NULL;

    return caller->person == getuid() && BTP_SD(sd_peer_get_cgroup, caller->socket, &theirs) >= 0 &&
           BTP_SD(sd_pid_get_cgroup, getppid(), &ours) >= 0 && g_str_equal(theirs, ours);
}
