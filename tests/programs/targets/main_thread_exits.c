/* The main thread calls pthread_exit and a worker carries on.
 * The process ends by itself when the worker returns, and the profile still has its symbols. */
#include "target.h"

static pthread_t main_thread;

BURN void burn_without_main(void)
{
    spin(0.5);
}

static void *worker(void *unused)
{
    CHECK(pthread_join(main_thread, NULL) == 0);
    burn_without_main();
    ok();
    return unused;
}

int main(void)
{
    pthread_t thread;
    main_thread = pthread_self();
    start_threads(&thread, 1, 0, worker);
    pthread_exit(NULL);
}
