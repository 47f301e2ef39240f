/* Ordinary code, for a test to build in ways that hide its unwind data. */
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline))

volatile int sink;

static int compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static FRAME void sort_words(void)
{
    const char *words[] = {"pear", "fig", "plum", "apple"};

    qsort(words, 4, sizeof *words, compare);
    sink = (int)strlen(words[0]);
}

static FRAME void vary_frame(int size)
{
    volatile unsigned char *const room = __builtin_alloca((size_t)size);

    room[0] = 1;
    sort_words();
    sink = room[0];
}

static FRAME int recurse(int depth)
{
    volatile int locals[20];

    locals[depth] = depth;
    if (depth == 0)
        vary_frame(sink + 40);
    else
        sink = recurse(depth - 1);
    return locals[depth];
}

void compiled(void)
{
    sink = recurse(3);
}
