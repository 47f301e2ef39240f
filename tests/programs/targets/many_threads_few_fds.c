/* Keeps 500 threads alive with RLIMIT_NOFILE at 128.
 * The program can still open 64 files, and the threads' work is in the profile. */
#include "target.h"

enum { THREADS = 500, FILES = 64 };

static pthread_barrier_t barrier;

BURN void burn_in_crowd(void)
{
    spin(0.001);
}

static void *worker(void *unused)
{
    burn_in_crowd();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    set_limit(RLIMIT_NOFILE, 128);
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    start_threads(threads, THREADS, 256 << 10, worker);

    pthread_barrier_wait(&barrier);
    for (int i = 0; i < FILES; i++)
        CHECK(open("/dev/null", O_RDONLY) >= 0);
    pthread_barrier_wait(&barrier);

    join_threads(threads, THREADS);
    return ok();
}
