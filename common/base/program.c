#include "base/program.h"

char *btp_program_directory(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);

    return program ? g_path_get_dirname(program) : NULL;
}
