#include "host.h"

#include <fnmatch.h>
#include <stddef.h>
#include <sys/auxv.h>

static const struct {
    const char *services;
    btp_habits habits;
} known[] = {
    {"@(sudo|sudo-i)", {.repeats_stack = true, .needs_terminal = true}},
    {"@(su|su-l|doas)", {.needs_terminal = true, .prints_info = true}},
    {"polkit*", {.runs_behind_agent = true}},
    {"@(vlock|physlock)", {0}},
    {"*@(lock|screensaver)*", {.ignores_terminal = true}},
    {"@(gdm|kde|sddm|lightdm|lxdm|xdm|greetd|cosmic)*", {.ignores_terminal = true}},
};

const char *btp_host_item(const pam_handle_t *pam, int item)
{
    const void *value = NULL;

    return pam_get_item(pam, item, &value) == PAM_SUCCESS && value ? value : "";
}

btp_habits btp_host_habits(const pam_handle_t *pam)
{
    const char *service = btp_host_item(pam, PAM_SERVICE);
    btp_habits habits = {0};

    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (fnmatch(known[i].services, service, FNM_EXTMATCH) == 0) {
            habits = known[i].habits;
            break;
        }
    }
    /* Only the setuid command is meant, not a program with a window that borrows its stack. */
    if (!getauxval(AT_SECURE))
        habits.needs_terminal = habits.prints_info = false;
    /* X11 programs put their display, such as ":0", where the terminal would be. */
    if (btp_host_item(pam, PAM_TTY)[0] == ':')
        habits.ignores_terminal = true;
    return habits;
}
