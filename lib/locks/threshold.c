#include "locks/threshold.h"

#include <stdatomic.h>

#include "signal/base/sys.h"

enum {
    NS_PER_PICK = 250 * NS_PER_US, /* what is aimed at */
    PICKS_PER_REVIEW = 64,
    HEAVY_ONE_IN = 32,
    HEAVY_COST = 4,
    MAX_STEP = 8,
    MIN_THRESHOLD_NS = 100,
    MAX_THRESHOLD_NS = NS_PER_S,
};

static _Atomic uint64_t threshold_ns = MIN_THRESHOLD_NS, reviewed_at, picks;

static uint32_t random_number(uint64_t seed)
{
    static SIGNAL_SAFE_TLS uint64_t state;

    state = (state ? state : seed ^ (uintptr_t)&state) * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(state >> 32);
}

static void review_if_due(uint64_t now)
{
    uint64_t last = reviewed_at;
    const int64_t elapsed = (int64_t)(now - last);

    if (elapsed <= 0 || (picks < PICKS_PER_REVIEW && elapsed < PICKS_PER_REVIEW * NS_PER_PICK) ||
        !atomic_compare_exchange_strong(&reviewed_at, &last, now))
        return;
    const uint64_t old = threshold_ns, earned = (atomic_exchange(&picks, 0) + 1) * NS_PER_PICK;
    const uint64_t fitting =
        earned / MAX_STEP > (uint64_t)elapsed ? old * MAX_STEP : old * earned / (uint64_t)elapsed;

    threshold_ns = fitting < MIN_THRESHOLD_NS   ? MIN_THRESHOLD_NS
                   : fitting > MAX_THRESHOLD_NS ? MAX_THRESHOLD_NS
                                                : fitting;
}

uint32_t threshold_pick(uint64_t ns, uint64_t now)
{
    if (ns == 0)
        return 0;
    review_if_due(now);
    const uint32_t threshold = (uint32_t)threshold_ns;
    const uint32_t one_in = ns < threshold ? threshold / (uint32_t)ns : 1;

    if ((uint64_t)random_number(now) * one_in >> 32 != 0)
        return 0;
    /* A lock that changes hands this often has no time to spare. */
    picks += one_in < HEAVY_ONE_IN ? 1 : HEAVY_COST;
    return one_in;
}
