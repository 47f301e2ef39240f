/* --gc-sections drops `unused`. Its lines stay from address 0, over the code that is kept. */
volatile unsigned sink;

#line 1 "dropped.c"
#define TEN(code) code code code code code code code code code code
static inline __attribute__((always_inline)) void add(void)
{
    sink += 3;
}

void unused(void) // NOLINT(readability-function-size): it must cover the rest
{
    TEN(TEN(TEN(add(); sink ^= 5;)))
}

#line 1 "kept.c"
int main(int count, char **words)
{
    for (int i = 0; i < count; i++)
        sink = sink * 31 + (unsigned)*words[i];
    return 0;
}
