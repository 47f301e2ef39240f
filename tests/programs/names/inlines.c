/* Code for the tests of names. They look up its every instruction, and need not run it. */
#include "inlines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned twice(unsigned value)
{
    sink = scramble(value);
    return scramble(sink + 1);
}

static __attribute__((noinline)) unsigned hidden_loop(unsigned rounds)
{
    unsigned sum = 0;

    for (unsigned i = 0; i < rounds; i++)
        sum += twice(i);
    return sum;
}

__attribute__((noinline)) unsigned exported_work(unsigned rounds)
{
    return hidden_loop(rounds) + twice(rounds);
}

extern __typeof__(exported_work) __work __attribute__((alias("exported_work")));
extern __typeof__(exported_work) work __attribute__((weak, alias("exported_work")));

static __attribute__((cold, noinline)) void report(const char *text)
{
    puts(text);
}

/* gcc splits this into a hot part and a cold one, and clones it for its constant argument. */
static __attribute__((noinline)) void checked(const char *text, unsigned limit)
{
    if (strlen(text) > limit) {
        report(text);
        abort();
    }
    sink = limit;
}

int main(int count, char **words)
{
    checked(words[0], 4096);
    return (int)exported_work((unsigned)count);
}
