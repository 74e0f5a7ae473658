#include "base/log.h"

void btp_log_open(const char *program, bool also_stderr)
{
    openlog(program, LOG_PID | (also_stderr ? LOG_PERROR : 0), LOG_AUTHPRIV);
}

void btp_log(int priority, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *escaped = btp_escape(line);

    syslog(priority, "%s", escaped);
}

static bool is_harmless(gunichar character)
{
    return character == ' ' || (g_unichar_validate(character) && g_unichar_isgraph(character) &&
                                !g_unichar_isspace(character));
}

char *btp_escape(const char *text)
{
    GString *escaped = g_string_new(NULL);

    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);

        if (is_harmless(character)) {
            g_string_append_unichar(escaped, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(escaped, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(escaped, FALSE);
}
