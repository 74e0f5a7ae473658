/*
 * The program that loaded the module. One PAM profile serves them all, so their habits are told
 * from the service's name. A habit only shapes the wait: the verifier decides who may log in.
 */
#pragma once

#include <security/pam_modules.h>
#include <stdbool.h>

typedef struct {
    bool repeats_stack;     /* one command runs a failing stack several times */
    bool needs_terminal;    /* without one, nobody sees the prompt */
    bool prints_info;       /* PAM_TEXT_INFO goes to standard output, wherever that leads */
    bool ignores_terminal;  /* it has a window; a terminal is merely where it was started */
    bool runs_behind_agent; /* another program prompts, so it may well be a background job */
} btp_habits;

btp_habits btp_host_habits(const pam_handle_t *pam);
/* A string item such as PAM_SERVICE, or "" where it is unset. */
const char *btp_host_item(const pam_handle_t *pam, int item);
