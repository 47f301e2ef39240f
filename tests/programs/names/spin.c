/* Code for the tests of the build-id cache and of packs, which tell its builds apart by NAME. It is
 * a program, or with -DIS_LIBRARY a library, or with -DUSES_LIBRARY the program that calls that. */
#include <time.h>

#ifndef NAME
#define NAME old_name
#endif

void entry(void);

#ifndef USES_LIBRARY
static volatile unsigned sink;

static inline __attribute__((always_inline)) void inlined_loop(void)
{
    for (unsigned i = 0; i < 1000000; i++)
        sink += i;
}

static __attribute__((noinline)) void NAME(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        inlined_loop();
}

void entry(void)
{
    NAME();
    sink = 0;
}
#endif

#ifndef IS_LIBRARY
int main(void)
{
    entry();
    return 0;
}
#endif
