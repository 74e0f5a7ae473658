/* What a fuzz target defines, and what it may call. It reports a finding by aborting. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Called once, to prepare and to add valid inputs for the fuzzer to start from. */
void btp_fuzz_setup(void);
/* Called for each input. Returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Seeds are made by the product's own writers, so they keep up with its formats. */
void btp_fuzz_add_seed(const void *data, size_t size);
