#include "output.h"

#include <stdio.h>

#include "base/log.h"

static bool use_json;

void btp_output_use_json(bool json)
{
    use_json = json;
}

/* After btp_escape the text is UTF-8 without controls, which leaves JSON two characters to mind. */
static void print_json_text(const char *text)
{
    g_autofree char *escaped = btp_escape(text);

    putchar('"');
    for (const char *at = escaped; *at; at++) {
        if (*at == '"' || *at == '\\')
            putchar('\\');
        putchar(*at);
    }
    putchar('"');
}

void btp_output_json(const char *event, const btp_member *members)
{
    if (!use_json)
        return;

    printf("{\"event\":\"%s\"", event);
    for (const btp_member *member = members; member->key; member++) {
        printf(",\"%s\":", member->key);
        if (member->text)
            print_json_text(member->text);
        else
            printf("%" G_GINT64_FORMAT, member->number);
    }
    puts("}");
    fflush(stdout);
}

void btp_say(const char *format, ...)
{
    va_list arguments;

    if (use_json)
        return;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *escaped = btp_escape(line);

    puts(escaped);
    fflush(stdout);
}
