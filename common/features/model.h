/* A model: the network's weights and the calibration that goes with them. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct btp_model btp_model;

/* The models built into the program, which it never frees. Find gives NULL for an unknown one. */
const btp_model *btp_model_current(void);
const btp_model *btp_model_find(uint16_t number);

/* NULL unless the bytes are a whole, valid model. */
btp_model *btp_model_parse(const uint8_t *bytes, size_t size);
void btp_model_free(btp_model *model);
