/*
 * What the holder of a key template and its seed learns with no print at all. A lock's allocation
 * says which features were large, and there are many more features than values in a descriptor.
 */
#pragma once

#include "protect/key_body.h"

/* Fills `found` with a guess at the descriptor of each of the template's cells. */
void btp_key_recover(const btp_key_template *template, const uint8_t seed[BTP_SEED_SIZE],
                     const btp_model *model, btp_descriptor *found);

/* Tries those guesses on the locks. True if that frees the key; `opened` counts the locks. */
bool btp_key_try_recovered(const btp_key_template *template, const uint8_t seed[BTP_SEED_SIZE],
                           const btp_model *model, btp_descriptor *found, int *opened,
                           uint8_t key[BTP_KEY_SIZE]);
