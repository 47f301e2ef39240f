#include "heap/sampler.h"

#include "format/hash.h"

SIGNAL_SAFE_TLS uint64_t heap_countdown;
_Alignas(64) struct block_filter heap_filter;

static SIGNAL_SAFE_TLS uint64_t random_state;

/* SplitMix64. */
static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint64_t random_bits(void)
{
    if (random_state == 0)
        random_state = mix(sampler_events.now()) ^ (uintptr_t)&random_state;
    return mix(random_state += GOLDEN_RATIO);
}

enum { FRACTION_BITS = 26 };

/* -ln(bits / 2^64), in fixed point: floating point would set the program's exception flags. */
static uint64_t minus_logarithm(uint64_t bits)
{
    const uint64_t ln_2 = 2977044472; /* times 2^32 */
    const int zeros = __builtin_clzll(bits | 1);
    uint64_t mantissa = bits << zeros >> 32, fraction = 0;

    for (int i = 0; i < FRACTION_BITS; i++) {
        const uint64_t square = mantissa * mantissa, bit = square >> 63;
        fraction = fraction << 1 | bit;
        mantissa = square >> (31 + bit);
    }
    return ((((uint64_t)zeros + 1) << FRACTION_BITS) - fraction) * ln_2 >> 32;
}

/* Rounded up, so that `size` bytes hold the pick with a chance of 1 - exp(-size / period). */
static uint64_t draw_gap(uint64_t period)
{
    return (minus_logarithm(random_bits()) * period >> FRACTION_BITS) + 1;
}

void *heap_pick(void *block, size_t size)
{
    const uint64_t period = &sampler_events ? sampler_events.heap_period() : 0;

    if (period == 0)
        return block;
    if (heap_countdown == 0) {
        heap_countdown = draw_gap(period);
        if (heap_passes_over(size))
            return block;
    }
    heap_countdown = draw_gap(period);
    if (block)
        sampler_events.allocate((uintptr_t)block, size, period);
    return block;
}

void *heap_pick_once(void *block, size_t size)
{
    return heap_number_of(block) ? block : heap_pick(block, size);
}

void heap_draw_afresh(void)
{
    heap_countdown = random_state = 0;
}
