/* Prints, for each repeat, the nanoseconds to capture 32 warm frames into the ring, and those of a
 * plain unw_step loop over the same stack. */
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <stdio.h>
#include <stdlib.h>

#include "lifecycle/linking/libunwind_loader.h"
#include "signal/record/ring.h"
#include "signal/unwind/own_target.h"
#include "signal/unwind/walker.h"
#include "workloads/truth.h"

enum { FRAMES = 32, FRAMES_AROUND = 5, REPEATS = 15, CAPTURES = 5000 };

static uint64_t memory[8192];
static struct ring ring = {.memory = (uint8_t *)memory, .capacity = sizeof memory};

static void capture(const ucontext_t *context, struct address_range stack)
{
    struct sample sample;
    struct own_target target;
    struct registers registers;

    arch_read_context(context, &registers);
    if (!unwind(own_target(&target, stack), &registers, &sample.trace, NULL) ||
        sample.trace.depth != FRAMES ||
        !ring_push(&ring, (struct bytes){&sample, offsetof(struct sample, trace.frames[FRAMES])}) ||
        !ring_peek(&ring))
        abort();
    ring_pop(&ring);
}

static void step_through(ucontext_t *context)
{
    unw_word_t frames[FRAMES];
    unw_cursor_t cursor;
    int depth = 0;

    unw_init_local(&cursor, context);
    do
        unw_get_reg(&cursor, UNW_REG_IP, &frames[depth++]);
    while (depth < FRAMES && unw_step(&cursor) > 0);
    if (depth != FRAMES)
        abort();
}

FRAME void measure(struct address_range stack)
{
    ucontext_t context;

    getcontext(&context);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = thread_seconds();
        for (int i = 0; i < CAPTURES; i++)
            capture(&context, stack);
        const double middle = thread_seconds();
        for (int i = 0; i < CAPTURES; i++)
            step_through(&context);
        printf("%f %f\n", (middle - start) * 1e9 / CAPTURES,
               (thread_seconds() - middle) * 1e9 / CAPTURES);
    }
}

FRAME int descend(int depth, struct address_range stack)
{
    volatile int result = 0;

    if (depth > 1)
        result = descend(depth - 1, stack);
    else
        measure(stack);
    return result;
}

int main(int argc, char **argv)
{
    const struct address_range stack = {(uintptr_t)argv - (1 << 20), (uintptr_t)argv};

    libunwind_load("", "");
    return descend(FRAMES - FRAMES_AROUND, stack) * argc;
}
