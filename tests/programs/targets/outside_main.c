/* Does all of its work outside main: in its own constructor, an atexit handler and a thread's
 * destructor, and in a library's burn_in_library_constructor and burn_in_library_destructor. */
#include "target.h"

extern int eager_library_is_ready;

static pthread_key_t key;

BURN __attribute__((constructor)) void burn_in_constructor(void)
{
    spin(0.3);
}

BURN void burn_in_atexit_handler(void)
{
    spin(0.3);
}

BURN void burn_in_thread_destructor(void *value)
{
    CHECK(value == &key);
    spin(0.3);
}

static void *worker(void *unused)
{
    CHECK(pthread_setspecific(key, &key) == 0);
    return unused;
}

int main(void)
{
    CHECK(eager_library_is_ready && pthread_key_create(&key, burn_in_thread_destructor) == 0);
    run_threads(1, worker);
    return atexit(burn_in_atexit_handler);
}
