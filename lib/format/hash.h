/* The multiplier of our hashes. */
#ifndef FORMAT_HASH_H
#define FORMAT_HASH_H

#include <stdint.h>

/* 2^64 over the golden ratio. Its multiples of neighbouring numbers differ in their high bits. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

#endif
