/* Options, messages and exit statuses, shared by the measuring tools. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

/* Beside EXIT_SUCCESS, and EXIT_FAILURE for input that cannot be used. */
#define BTP_CLI_USAGE 2

/* For the tools' own failures, which only people tell apart: the code is always 0. */
#define BTP_TOOL_ERROR g_quark_from_static_string("btp-tool-error")

typedef struct {
    const char *summary;
    const char *operands; /* as --help shows them, such as "DIR"; NULL for none */
    int min_operands;
    int max_operands;
    const GOptionEntry *options;
} btp_cli_syntax;

/*
 * Leaves the operands in argv[1] onwards. False, after saying why, for a usage error. --help and
 * --version print and exit.
 */
bool btp_cli_parse(const btp_cli_syntax *syntax, int *argc, char ***argv);

/* These print to stderr and return the exit status: BTP_CLI_USAGE and EXIT_FAILURE. */
int btp_cli_usage_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
int btp_cli_fail(const GError *error);

/* The last step of main: turns success into failure if standard output could not be written. */
int btp_cli_finish(int status);
