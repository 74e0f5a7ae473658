/* Seeds for experiments, which must come out the same on every run. Never for a real record. */
#pragma once

#include "base/cursor.h"
#include "protect/stream.h"

typedef struct {
    uint8_t bytes[BTP_SEED_SIZE];
} btp_test_seed;

/* Seeds are used only through a key derivation, so two that differ at all are unrelated. */
static inline btp_test_seed btp_test_seed_for(int round, int holder)
{
    btp_test_seed seed = {{0}};
    btp_sink sink = {.at = seed.bytes, .left = sizeof seed.bytes};

    btp_put_u32(&sink, (uint32_t)round);
    btp_put_u32(&sink, (uint32_t)holder);
    return seed;
}
