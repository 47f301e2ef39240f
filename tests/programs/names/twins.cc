// Two functions with the same code, for a linker to merge. Each has a file name of its own.
volatile unsigned sink;

#line 100 "zebra.cc"
static inline __attribute__((always_inline)) void help_zebra(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink = sink * 31 + i;
}

LINKAGE __attribute__((noinline)) void zebra(int rounds)
{
    help_zebra(rounds);
}

#line 200 "ant.cc"
static inline __attribute__((always_inline)) void help_ant(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink = sink * 31 + i;
}

LINKAGE __attribute__((noinline)) void ant(int rounds)
{
    help_ant(rounds);
}

#line 1 "main.cc"
int main(int count, char **)
{
    ant(count);
    zebra(count + 1);
}
