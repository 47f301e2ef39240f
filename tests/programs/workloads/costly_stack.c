/* Works by turns under a stack that takes milliseconds to walk, and under a shallow one. Prints the
 * split, and then "handler SECONDS": the CPU time that went in gaps between its own steps.
 *
 *     costly_stack SECONDS
 */
#include <stdlib.h>
#include <ucontext.h>

#include "truth.h"

enum { DEPTH = 10000, FRAME_BYTES = 4000, STEP_ROUNDS = 20000 };

static ucontext_t home, coroutine;
static double deep_seconds, shallow_seconds, gap_seconds;

/* Turns are of random length, so that they fall in step with no clock. */
static inline __attribute__((always_inline)) void take_turn(double *total)
{
    double last = thread_seconds();

    for (int steps = rand() % 100; steps > 0; steps--) {
        compute(STEP_ROUNDS);
        const double now = thread_seconds();
        *(now - last > 300e-6 ? &gap_seconds : total) += now - last;
        last = now;
    }
}

FRAME void deep_work(void)
{
    take_turn(&deep_seconds);
}

FRAME void shallow_work(void)
{
    take_turn(&shallow_seconds);
}

static FRAME int descend(int levels)
{
    volatile char locals[FRAME_BYTES];

    locals[0] = 0;
    if (levels > 0)
        return descend(levels - 1) + locals[0];
    while (swapcontext(&coroutine, &home) == 0)
        deep_work();
    return 0;
}

static void run(void)
{
    descend(DEPTH);
}

int main(int argc, char **argv)
{
    const size_t size = (size_t)DEPTH * (FRAME_BYTES + 256);

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = malloc(size), .ss_size = size};
    makecontext(&coroutine, run, 0);
    while (thread_seconds() < atof(argv[argc - 1])) {
        swapcontext(&home, &coroutine);
        shallow_work();
    }
    print_truth("deep_work", deep_seconds);
    print_truth("shallow_work", shallow_seconds);
    print_truth("handler", gap_seconds);
    return 0;
}
