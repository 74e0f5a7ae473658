/* A CSV file of rows `finger,impression,values...`, with or without headings above them. */
#pragma once

#include "eval/rank_paper/protocol.h"

#define BTP_VECTOR_FILE_MAX_FINGERS 2000
#define BTP_VECTOR_FILE_MAX_IMPRESSIONS 100

/*
 * The test impressions. A finger that has more than five loses its first three, which the paper
 * trains on; `left_out` counts those rows. Errors name the file, the line and the cause.
 */
btp_vectors *btp_vector_file_load(const char *path, int *left_out, GError **error);
