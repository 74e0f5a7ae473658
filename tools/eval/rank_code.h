/* Looking into rank codes, which the studies do and a login never does. */
#pragma once

#include "protect/rank_template.h"

int btp_rank_symbol(const btp_rank_hash *hash, const uint32_t *code, int index);
/* How many of the m symbols two codes share. */
int btp_rank_agreement(const btp_rank_hash *hash, const uint32_t *a, const uint32_t *b);
/* The code of a cell, as btp_rank_hash_apply lays it out. */
void btp_rank_template_code(const btp_rank_template *template, int cell, uint32_t *code);
