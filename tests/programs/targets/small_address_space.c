/* Caps RLIMIT_AS at 16 MiB above its present size, then starts 16 small threads and maps 8 MiB.
 * All of it fits, and the profile is still written under the cap. */
#include "target.h"

enum { THREADS = 16 };

static pthread_barrier_t barrier;

BURN void burn_under_memory_limit(void)
{
    spin(0.03);
}

static void *worker(void *unused)
{
    burn_under_memory_limit();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    set_limit(RLIMIT_AS, address_space_in_use() + (16 << 20));
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    start_threads(threads, THREADS, 64 << 10, worker);

    pthread_barrier_wait(&barrier);
    map_pages(8 << 20, PROT_READ | PROT_WRITE);
    pthread_barrier_wait(&barrier);

    join_threads(threads, THREADS);
    return ok();
}
