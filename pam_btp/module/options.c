#include "options.h"

#include <security/pam_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <syslog.h>

#include "wire.h"

#define DEFAULT_TRIES 3
#define DEFAULT_TIMEOUT_S 10

static const char *after(const char *prefix, const char *argument)
{
    const size_t length = strlen(prefix);

    return strncmp(argument, prefix, length) == 0 ? argument + length : NULL;
}

static bool parse_count(const char *text, unsigned most, unsigned *count)
{
    const unsigned long value = strtoul(text, NULL, 10);

    *count = (unsigned)value;
    return text[strspn(text, "0123456789")] == '\0' && value >= 1 && value <= most;
}

static bool parse_flag(const char *argument, const char *name, bool *flag)
{
    const bool named = strcmp(argument, name) == 0;

    *flag = *flag || named;
    return named;
}

static bool parse_one(const char *argument, btp_options *options)
{
    const char *value;

    if ((value = after("max-tries=", argument)))
        return parse_count(value, BTP_WIRE_MAX_TRIES, &options->max_tries);
    if ((value = after("timeout=", argument)))
        return parse_count(value, BTP_WIRE_MAX_TIMEOUT_S, &options->timeout_s);
    if ((value = after("socket=", argument))) {
        options->socket = value;
        /* A relative path would let the host's caller choose, by changing directory. */
        return value[0] == '/' && strlen(value) < sizeof((struct sockaddr_un){0}.sun_path);
    }
    return parse_flag(argument, "confirm", &options->confirm) ||
           parse_flag(argument, "debug", &options->debug) ||
           parse_flag(argument, "graphical", &options->graphical) ||
           parse_flag(argument, "set-authtok", &options->set_authtok) ||
           parse_flag(argument, "watch-only", &options->watch_only);
}

bool btp_options_parse(const pam_handle_t *pam, int argc, const char **argv, btp_options *options)
{
    *options = (btp_options){
        .socket = BTP_SOCKET_PATH, .max_tries = DEFAULT_TRIES, .timeout_s = DEFAULT_TIMEOUT_S};
    for (int i = 0; i < argc; i++) {
        if (!parse_one(argv[i], options)) {
            pam_syslog(pam, LOG_ERR, "unknown option or bad value, see pam_btp(8): %s", argv[i]);
            return false;
        }
    }
    return true;
}
