// Inlined functions that gcc gives one name and no mangled one.
#define INLINED __attribute__((always_inline))

volatile long sink;

static inline INLINED void store(int value)
{
    sink = value;
}

static inline INLINED void store(const char *text)
{
    sink = (unsigned char)*text;
}

int main(int count, char **words)
{
    auto first = [](int value) INLINED { sink += value; };
    auto second = [](int value) INLINED { sink ^= value; };

    first(count);
    second(count);
    store(count);
    store(words[0]);
}
