/* Lengths of time as people type them, in settings and in options. The locale plays no part. */
#ifndef SETTINGS_DURATION_H
#define SETTINGS_DURATION_H

#include <stdint.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* Reads "250us", "250µs", "0.5 ms", "0,5ms", "2MS", "1.5min" or "10000Hz" (one period of it).
 * Returns NULL, or what is wrong, in words that follow the text: "has no unit, ...". */
const char *duration_parse(const char *text, uint64_t *ns);

/* A clock's period: a little under the round figure, or it would fall in step with work that
 * repeats every 1 ms. */
static inline uint64_t duration_out_of_step(uint64_t interval_ns)
{
    return interval_ns - interval_ns / 79;
}

#endif
