/*
 * libsystemd is loaded by its first call. It brings six libraries of its own, which no login should
 * wait for: an account without fingers never needs them, and for the others they load while the
 * reader's helper does.
 */
#pragma once

#include <systemd/sd-bus.h>
#include <systemd/sd-login.h>

/* Calls a function of the library. If either is missing the process ends, which denies. */
#define BTP_SD(function, ...)                                                                      \
    ((__typeof__(&(function)))btp_libsystemd_function(#function))(__VA_ARGS__)
void *btp_libsystemd_function(const char *name);
