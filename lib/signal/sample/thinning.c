#include "signal/sample/thinning.h"

#include "signal/base/intern.h"
#include "signal/base/sys.h"
#include "signal/state/notes.h"

#define NS_PER_PICK (500 * NS_PER_US)
#define BURST_NS (8192 * NS_PER_PICK)

/* When all picks so far will have been earned. Threads may race for one, which gives a pick away.
 */
static _Atomic uint64_t earned_at[64];

static uint64_t random_bits(uint64_t now)
{
    static SIGNAL_SAFE_TLS uint64_t state;

    return state = intern_hash(state, (struct bytes){&now, sizeof now});
}

uint64_t thinning_pick(uint64_t size)
{
    _Atomic uint64_t *const place = &earned_at[__builtin_clzll(size | 1)];
    const uint64_t now = vdso_time(CLOCK_MONOTONIC), at = *place, owed = at > now ? at - now : 0;
    const uint64_t one_in = owed > BURST_NS ? 1 + (owed - BURST_NS) / NS_PER_PICK : 1;

    if ((random_bits(now) >> 32) * one_in >> 32 != 0)
        return 0;
    if (one_in > 1)
        note_raise(NOTE_THINNED);
    *place = now + owed + NS_PER_PICK;
    return one_in;
}
