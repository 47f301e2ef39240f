/* Allocates in known amounts. For each function, it prints the bytes that it allocated, that it
 * held at the peak, and that it still held at the end. */
#include <pthread.h>
#include <stdlib.h>

#include "truth.h"

#define MIB (1L << 20)
#define UNIT (128 * MIB)

enum { SPIKE_BLOCK = 64 << 10, SPIKE_BLOCKS = 3 * UNIT / SPIKE_BLOCK };

static void *volatile sink;
static void *spike[SPIKE_BLOCKS];

FRAME void in_small_churn(void)
{
    for (long i = 0; i < 4 * UNIT / 64; i++)
        free(sink = malloc(64));
    sink = NULL;
}

/* Together these take the default period, so a fixed gap would always meet the same one. */
FRAME void in_even_half(void)
{
    free(sink = malloc(MIB / 4));
    sink = NULL;
}

FRAME void in_odd_half(void)
{
    free(sink = malloc(MIB / 4));
    sink = NULL;
}

FRAME void in_leak(void)
{
    for (long i = 0; i < UNIT / 16384; i++)
        sink = malloc(16384);
}

FRAME void in_spike(void)
{
    for (int i = 0; i < SPIKE_BLOCKS; i++)
        spike[i] = aligned_alloc(64, SPIKE_BLOCK);
}

static void *free_spike(void *unused)
{
    for (int i = 0; i < SPIKE_BLOCKS; i++)
        free(spike[i]);
    return unused;
}

static void tell(const char *function, long allocated, long at_peak, long at_end)
{
    printf("%s %ld %ld %ld\n", function, allocated * UNIT, at_peak * UNIT, at_end * UNIT);
}

int main(void)
{
    pthread_t other;

    in_small_churn();
    for (long i = 0; i < 4 * UNIT / (MIB / 4); i++) {
        in_even_half();
        in_odd_half();
    }
    in_leak();
    in_spike();
    pthread_create(&other, NULL, free_spike, NULL);
    pthread_join(other, NULL);
    tell("in_small_churn", 4, 0, 0);
    tell("in_even_half", 4, 0, 0);
    tell("in_odd_half", 4, 0, 0);
    tell("in_leak", 1, 1, 1);
    tell("in_spike", 3, 3, 0);
}
