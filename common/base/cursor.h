/*
 * Bounds-checked reading and writing of little-endian formats. An overrun sticks: later calls
 * yield zero or NULL and do nothing, so a parser checks once, at its end.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *at;
    size_t left;
    bool overrun;
} btp_source;

typedef struct {
    uint8_t *at;
    size_t left;
    bool overrun;
} btp_sink;

/* The next `size` bytes, in place, or NULL. */
const uint8_t *btp_take(btp_source *source, size_t size);
/* Copies them out; `out` is zeroed on an overrun. */
void btp_take_copy(btp_source *source, void *out, size_t size);
uint8_t btp_take_u8(btp_source *source);
uint16_t btp_take_u16(btp_source *source);
uint32_t btp_take_u32(btp_source *source);
uint64_t btp_take_u64(btp_source *source);
/* True when all was read, and no more. */
bool btp_source_finished(const btp_source *source);

void btp_put(btp_sink *sink, const void *bytes, size_t size);
void btp_put_u8(btp_sink *sink, uint8_t value);
void btp_put_u16(btp_sink *sink, uint16_t value);
void btp_put_u32(btp_sink *sink, uint32_t value);
void btp_put_u64(btp_sink *sink, uint64_t value);
