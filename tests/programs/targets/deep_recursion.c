/* Computes at the bottom of a recursion 20,000 calls deep.
 * Samples do not take so long that the program starves, and the innermost frames are kept. */
#include "target.h"

enum { DEPTH = 20000 };

/* Counts rounds instead of time: CPU time would also count what the sampler itself uses. */
BURN void burn_at_depth(long rounds)
{
    while (rounds-- > 0)
        spin_once();
}

FRAME int descend(int depth, long rounds)
{
    if (depth == 0) {
        burn_at_depth(rounds);
        return 0;
    }
    volatile int below = descend(depth - 1, rounds);
    return below + 1;
}

int main(void)
{
    long rounds = 0;
    FOR_CPU (0.1) {
        spin_once();
        rounds++;
    }
    CHECK(descend(DEPTH, 5 * rounds) == DEPTH);
    return ok();
}
