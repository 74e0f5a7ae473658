/* Who is on the other end of a connection, as the kernel and logind tell it. */
#pragma once

#include <sys/types.h>

#include "reader/reader.h"

typedef struct {
    int socket;
    pid_t pid;
    uid_t uid;    /* effective: decides whom it may ask about */
    uid_t person; /* real: who ran sudo or su. Decides only its share and its place in line. */
} btp_caller;

typedef struct {
    bool remote;
    bool away; /* somebody else is at the seat */
    btp_claim claim;
} btp_whereabouts;

/* Cheap enough to do for every connection of a flood. */
bool btp_caller_identify(int socket, btp_caller *caller) G_GNUC_WARN_UNUSED_RESULT;
btp_whereabouts btp_caller_locate(const btp_caller *caller);
/* True when the caller was started by the same user, and from the same place, as this verifier. */
bool btp_caller_is_neighbour(const btp_caller *caller);
