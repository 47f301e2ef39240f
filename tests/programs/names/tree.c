/* A program with a known call tree, in two units: this file with and without -DSECOND_UNIT. No call
 * is a tail call, and no two functions have the same code.
 *
 *     main > outer > inlined_middle > spin
 *     main > other_unit > recurse > recurse > spin
 *     main > other_unit > by_pointer > spin
 */
#include <time.h>

#define KEPT __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

extern volatile unsigned sink;
void other_unit(void (*callback)(void));

/* The clock is seldom read: on a crowded machine each reading is a chance to be switched out, and
 * a thread can then run only between the kernel's ticks. */
INLINED void spin(void)
{
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 40; clock() < end;) {
        for (unsigned i = 0; i < 8000000; i++)
            sink += i;
    }
}

#ifdef SECOND_UNIT
volatile unsigned sink;
static volatile int calls_left = 2;

static KEPT void recurse(void)
{
    if (--calls_left > 0)
        recurse();
    else
        spin();
    sink = 1;
}

/* Link-time optimisation is free to inline this. */
void other_unit(void (*callback)(void))
{
    recurse();
    callback();
    sink = 2;
}
#else
INLINED void inlined_middle(void)
{
    spin();
    sink = 3;
}

static KEPT void outer(void)
{
    inlined_middle();
    sink = 4;
}

static KEPT void by_pointer(void)
{
    spin();
    sink = 5;
}

int main(void)
{
    outer();
    other_unit(by_pointer);
    return 0;
}
#endif
