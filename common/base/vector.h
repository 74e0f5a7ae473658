/* Plain loops, compiled once for each vector unit and chosen when the program loads. */
#pragma once

/* clang, which builds the fuzzers, hides a cloned function from other files. */
#if defined(__x86_64__) && !defined(__clang__)
#define BTP_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define BTP_VECTORISED
#endif

/* Batches are laid out with this many items side by side, one to a 32-bit lane. */
#define BTP_LANES 16
