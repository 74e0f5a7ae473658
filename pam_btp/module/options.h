/* The arguments on the module's line in a PAM stack, as pam_btp(8) describes them. */
#pragma once

#include <security/pam_modules.h>
#include <stdbool.h>

typedef struct {
    const char *socket;
    unsigned max_tries;
    unsigned timeout_s;
    bool confirm;
    bool debug;
    bool graphical;
    bool set_authtok;
    bool watch_only;
} btp_options;

/* Logs what it refuses. */
bool btp_options_parse(const pam_handle_t *pam, int argc, const char **argv, btp_options *options);
