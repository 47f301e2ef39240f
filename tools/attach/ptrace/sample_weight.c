#include "attach/ptrace/sample_weight.h"

#include <math.h>

/* What is missing is mostly our own pause. */
static const double BUSY_SHARE = 0.9;

static const double LONGEST_MEMORY = 32; /* in samples */

/* With few samples the memory is short, so that little is left owing at the end. The bias then
 * shrinks as the margins do. */
static double weight_by_chance(struct weigher *weigher, double cpu_ns)
{
    const double memory = fmin(sqrt(++weigher->chance_samples), LONGEST_MEMORY);

    weigher->mean_ns += (cpu_ns - weigher->mean_ns) / memory;
    weigher->owed_ns += cpu_ns;
    const double weight =
        fmax(0, weigher->mean_ns + (weigher->owed_ns - weigher->mean_ns) / memory);
    weigher->owed_ns -= weight;
    return weight;
}

uint64_t sample_weight(struct weigher *weigher, struct schedule now, uint64_t now_ns)
{
    const uint64_t cpu_ns = now.cpu_ns - weigher->sampled.cpu_ns;
    const uint64_t busy_ns = cpu_ns + (now.ready_ns - weigher->sampled.ready_ns);
    const bool has_slept = (double)busy_ns < BUSY_SHARE * (double)(now_ns - weigher->sampled_ns);

    weigher->sampled = now;
    weigher->sampled_ns = now_ns;
    return has_slept ? (uint64_t)weight_by_chance(weigher, (double)cpu_ns) : cpu_ns;
}
