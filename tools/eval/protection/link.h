/* Ways to tell whether two templates are of one finger, without either seed. Higher is likelier. */
#pragma once

#include "eval/protection/exposed.h"

/* Equal bits, place by place, in two encrypted records; less any difference in size. */
double btp_link_records(GBytes *a, GBytes *b);
/* The papers' test: codes compared directly. Each of a sample of cells takes its best match. */
double btp_link_codes(const btp_exposed *a, const btp_exposed *b);
double btp_link_traits(const btp_exposed *a, const btp_exposed *b);

/* Values on a template's grid that do not depend on its seed. */
typedef struct btp_link_map btp_link_map;

/* Which cells are used. Free a map with g_free. */
btp_link_map *btp_link_outline(const btp_exposed *exposed);
/* How like each cell's code is to the template's other codes, at several distances. */
btp_link_map *btp_link_pattern(const btp_exposed *exposed);
/* The correlation of two maps of one kind, turned and shifted to fit best. */
double btp_link_overlay(const btp_link_map *a, const btp_link_map *b);
