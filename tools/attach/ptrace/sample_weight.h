/* How much of a thread's CPU time a pause stands for.
 *
 * A thread that has been busy since its last sample gets the time since then. One that has slept
 * is met by chance, and to give it all that time would charge a run of brief bursts to the long
 * stretch that follows them. So such samples weigh about their mean, which is steered to keep the
 * total. */
#ifndef ATTACH_SAMPLE_WEIGHT_H
#define ATTACH_SAMPLE_WEIGHT_H

#include "attach/ptrace/activity.h"

struct weigher {
    struct schedule sampled; /* at the last sample, or the start */
    uint64_t sampled_ns;     /* on the monotonic clock */
    double chance_samples, mean_ns, owed_ns;
};

uint64_t sample_weight(struct weigher *weigher, struct schedule now, uint64_t now_ns);

#endif
