/* Spins below a frame that keeps a scalable vector, and whose size depends on their width. */
#include <arm_sve.h>
#include <time.h>

static volatile unsigned long turns;

__attribute__((noipa)) static void spin(void)
{
    while (clock() < CLOCKS_PER_SEC / 2) {
        for (int i = 0; i < 1000000; i++)
            turns++;
    }
}

__attribute__((noipa)) static uint64_t keep_vector(uint64_t step)
{
    svuint64_t numbers = svindex_u64(0, step);

    __asm__ volatile("" : "+w"(numbers));
    spin();
    return svaddv(svptrue_b64(), numbers);
}

int main(void)
{
    return keep_vector(1) == 0;
}
