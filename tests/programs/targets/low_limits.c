/* Starts again under tight limits on descriptors, address space and locked memory, uses up its
 * descriptors, and works. */
#include "target.h"

enum { FILES = 16 };

BURN void burn_under_low_limits(void)
{
    spin(0.2);
}

static void *worker(void *unused)
{
    burn_under_low_limits();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[2];

    if (argc == 1) {
        set_limit(RLIMIT_NOFILE, FILES);
        set_limit(RLIMIT_AS, 24 << 20);
        set_limit(RLIMIT_MEMLOCK, 0);
        CHECK(execl(SELF, argv[0], "limited", (char *)NULL) == 0);
    }
    for (int number = 3; number < FILES; number++)
        CHECK(open("/dev/null", O_RDONLY) == number);
    map_pages(12 << 20, PROT_READ | PROT_WRITE);
    start_threads(threads, COUNT(threads), 64 << 10, worker);
    join_threads(threads, COUNT(threads));
    return ok();
}
