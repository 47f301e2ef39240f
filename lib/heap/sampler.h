/* Picks allocations, each byte with the same chance, and sees to the frees of those it picked.
 * The gaps between picked bytes are exponential, so no pattern of sizes can keep step with them.
 * Signal-safe; errno is left alone. */
#ifndef HEAP_SAMPLER_H
#define HEAP_SAMPLER_H

#include "signal/base/sys.h"
#include "signal/sample/events.h"

/* The next byte to be picked, counted from 1. It is 0 until a gap has been drawn. */
extern SIGNAL_SAFE_TLS NOT_EXPORTED uint64_t heap_countdown;
extern NOT_EXPORTED struct block_filter heap_filter;

/* Counts an allocation, unless it may be one to pick. Then it must go to heap_pick. */
static inline bool heap_passes_over(size_t size)
{
    const uint64_t left = heap_countdown;

    if (__builtin_expect(size >= left, false))
        return false;
    heap_countdown = left - size;
    return true;
}

/* These return the block, which may be NULL. The second leaves alone one that was picked already.
 */
void *heap_pick(void *block, size_t size);
void *heap_pick_once(void *block, size_t size);

static inline bool heap_may_hold(const void *block)
{
    return __builtin_expect(block_filter_has(&heap_filter, (uintptr_t)block), false);
}

/* The number of a block that was picked, or 0. */
static inline uint64_t heap_number_of(const void *block)
{
    return heap_may_hold(block) ? sampler_events.block_at((uintptr_t)block) : 0;
}

/* Before a block is freed: after that, another thread may be given its address. */
static inline void heap_forget(const void *block)
{
    if (heap_may_hold(block))
        sampler_events.free((uintptr_t)block, sampler_events.block_at((uintptr_t)block));
}

/* For a call that may itself have gone through a wrapper, as pymalloc goes through malloc. `before`
 * is what the countdown was before it. */
static inline void *heap_count_once(uint64_t before, void *block, size_t size)
{
    return heap_countdown != before || heap_passes_over(size) ? block : heap_pick_once(block, size);
}

#define HEAP_COUNT(call, size)                                                                     \
    __extension__({                                                                                \
        const uint64_t before = heap_countdown;                                                    \
        heap_count_once(before, call, size);                                                       \
    })

/* A resize may fail, so the old block is forgotten afterwards. Its number tells it from one that
 * another thread has been given meanwhile. */
#define HEAP_COUNT_RESIZE(old, call, size)                                                         \
    __extension__({                                                                                \
        const uintptr_t address = (uintptr_t)(old);                                                \
        const uint64_t number = heap_number_of(old), before = heap_countdown;                      \
        void *const resized = call;                                                                \
        if (number && (resized || (size) == 0))                                                    \
            sampler_events.free(address, number);                                                  \
        heap_count_once(before, resized, size);                                                    \
    })

/* Or each child would pick the same bytes as its parent. */
void heap_draw_afresh(void);

#endif
