/*
 * A module for tests to stack after pam_btp.so. With an argument, it is a password check that asks
 * as pam_unix does. Without one, it reports PAM_AUTHTOK and succeeds.
 */
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))

EXPORT int pam_sm_authenticate(pam_handle_t *pam, int flags UNUSED, int argc, const char **argv)
{
    const char *token = NULL;

    if (argc == 0) {
        pam_get_item(pam, PAM_AUTHTOK, (const void **)&token);
        return pam_info(pam, "authtok=%s", token ? token : "(unset)");
    }
    if (pam_get_authtok(pam, PAM_AUTHTOK, &token, NULL) != PAM_SUCCESS)
        return PAM_AUTH_ERR;
    return strcmp(token, argv[0]) == 0 ? PAM_SUCCESS : PAM_AUTH_ERR;
}

EXPORT int pam_sm_setcred(pam_handle_t *pam UNUSED, int flags UNUSED, int argc UNUSED,
                          const char **argv UNUSED)
{
    return PAM_SUCCESS;
}
