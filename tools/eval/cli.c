#include "eval/cli.h"

#include <stdio.h>

bool btp_cli_parse(const btp_cli_syntax *syntax, int *argc, char ***argv)
{
    gboolean version = FALSE;
    const GOptionEntry shared[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    g_autoptr(GError) error = NULL;

    g_option_context_set_summary(context, syntax->summary);
    if (syntax->options)
        g_option_context_add_main_entries(context, syntax->options, NULL);
    g_option_context_add_main_entries(context, shared, NULL);
    if (!g_option_context_parse(context, argc, argv, &error)) {
        btp_cli_usage_error("%s", error->message);
        return false;
    }
    if (version) {
        printf("%s %s\n", g_get_prgname(), BTP_VERSION);
        exit(btp_cli_finish(EXIT_SUCCESS));
    }
    /* GLib leaves the separator in place when an operand after it starts with a dash. */
    if (*argc > 1 && g_str_equal((*argv)[1], "--")) {
        --*argc;
        ++*argv;
    }

    int operands = *argc - 1;

    if (operands < syntax->min_operands)
        btp_cli_usage_error("expected %s", syntax->operands);
    else if (operands > syntax->max_operands)
        btp_cli_usage_error("unexpected argument '%s'", (*argv)[syntax->max_operands + 1]);
    return operands >= syntax->min_operands && operands <= syntax->max_operands;
}

/* A message may quote a file name, which must not steer the terminal. */
static void complain(const char *message)
{
    g_autofree char *text = g_utf8_make_valid(message, -1);

    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = '?';
    fprintf(stderr, "%s: %s\n", g_get_prgname(), text);
}

int btp_cli_usage_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    complain(message);
    fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
    return BTP_CLI_USAGE;
}

int btp_cli_fail(const GError *error)
{
    complain(error->message);
    return EXIT_FAILURE;
}

int btp_cli_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write to standard output");
    return status == EXIT_SUCCESS ? EXIT_FAILURE : status;
}
