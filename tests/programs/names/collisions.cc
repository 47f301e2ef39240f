// Functions whose short names are the same. It is built twice, as two files of one program.
#include <ctime>

#define BUSY __attribute__((noipa))

static volatile unsigned long sink;

BUSY static void work()
{
    for (int i = 0; i < 200000; i++)
        sink = sink + 1;
}

#ifdef SECOND
void (*other_work)() = work;
#else
extern void (*other_work)();

BUSY void draw(int)
{
    work();
}
BUSY void draw(double)
{
    other_work();
}
template <typename T> BUSY void fill()
{
    work();
}

int main()
{
    while (clock() < CLOCKS_PER_SEC / 3) {
        draw(1);
        draw(1.0);
        fill<char>();
        fill<long>();
    }
}
#endif
