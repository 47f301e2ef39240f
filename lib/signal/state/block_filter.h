/* Tells `free` in a few instructions that an address is not that of a sampled block. */
#ifndef STATE_BLOCK_FILTER_H
#define STATE_BLOCK_FILTER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "format/hash.h"

enum { BLOCK_BUCKET_BITS = 16, BLOCK_BUCKETS = 1 << BLOCK_BUCKET_BITS };

/* A bit for each bucket that has a block. */
struct block_filter {
    _Atomic uint64_t words[BLOCK_BUCKETS / 64];
};

static inline uint64_t block_bucket(uintptr_t address)
{
    return address * GOLDEN_RATIO >> (64 - BLOCK_BUCKET_BITS);
}

static inline bool block_filter_has(const struct block_filter *filter, uintptr_t address)
{
    const uint64_t bucket = block_bucket(address);

    return atomic_load_explicit(&filter->words[bucket / 64], memory_order_relaxed) >> bucket % 64 &
           1;
}

#endif
