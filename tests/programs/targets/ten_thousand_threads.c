/* Runs 10,000 threads at once, and as many in turn. Afterwards it has no more timers or mappings
 * than before, and a second round takes no more memory. */
#include "target.h"

enum { THREADS = 10000 };

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

BURN void burn_after_the_crowd(void)
{
    spin(0.3);
}

static void *worker(void *unused)
{
    pthread_rwlock_rdlock(&gate);
    pthread_rwlock_unlock(&gate);
    return unused;
}

static long count_lines(const char *path)
{
    long count = 0;
    FILE *file = fopen(path, "r");
    if (!file)
        return 0; /* not every kernel lists timers */
    for (int c; (c = getc(file)) != EOF;)
        count += c == '\n';
    fclose(file);
    return count;
}

/* On stacks of its own, which keeps glibc's cache of stacks out of the count. */
static void run_crowd(int at_once)
{
    const size_t size = allowed_stack(32 << 10);
    static pthread_t threads[THREADS];
    char *stacks = map_pages((size_t)at_once * size, PROT_READ | PROT_WRITE);
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    for (int done = 0; done < THREADS; done += at_once) {
        pthread_rwlock_wrlock(&gate);
        for (int i = 0; i < at_once; i++) {
            CHECK(pthread_attr_setstack(&attributes, stacks + (size_t)i * size, size) == 0);
            CHECK(pthread_create(&threads[i], &attributes, worker, NULL) == 0);
        }
        pthread_rwlock_unlock(&gate);
        join_threads(threads, at_once);
    }
    munmap(stacks, (size_t)at_once * size);
}

/* On the wall clock every waiting thread has samples, and the ring grows to hold them all. */
static size_t room_for_waits(void)
{
    const char *clock = getenv("SAMPLER_CLOCK");

    return clock && strcmp(clock, "wall") == 0 ? 4608 << 10 : 0;
}

/* Every thread may have a wait for the gate that is yet to be written. */
static size_t room_for_events(void)
{
    return getenv("SAMPLER_HEAP") ? THREADS << 10 : 0;
}

int main(void)
{
    const long mappings = count_lines("/proc/self/maps");
    const size_t space = address_space_in_use();

    run_crowd(THREADS);
    const size_t space_after_crowd = address_space_in_use();
    CHECK(space_after_crowd < space + (12 << 20) + room_for_waits() + room_for_events());
    run_crowd(4);
    CHECK(address_space_in_use() < space_after_crowd + (1 << 20) + room_for_events() / 4);
    CHECK(count_lines("/proc/self/maps") < mappings + 100);
    CHECK(count_lines("/proc/self/timers") < 10);
    burn_after_the_crowd();
    return ok();
}
