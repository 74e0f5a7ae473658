#pragma once

#include <stdbool.h>

/*
 * Keeps this process's memory out of core dumps, other processes and swap. Pages are locked as they
 * are first used, so the resident size does not grow. Call it again after fork, exec or a change of
 * uid, each of which undoes a part.
 *
 * False when only the locking failed: it takes CAP_IPC_LOCK or an unlimited RLIMIT_MEMLOCK.
 */
bool btp_harden_process(void);
