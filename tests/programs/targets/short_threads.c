/* Runs 3,000 threads or more that each live for far less than a sampling period.
 * Their work is in the profile, and they leave no descriptors or mappings behind. */
#include "target.h"
#include <dirent.h>
#include <stdatomic.h>

/* The kernel's id for the calling thread's user time, as the scheduler's ticks have counted it. */
#define CLOCK_THREAD_TICKED_USER ((clockid_t)(-3))

static atomic_long ticked_us;

BURN void burn_briefly(void)
{
    spin(0.00012);
}

static void *worker(void *unused)
{
    burn_briefly();
    ticked_us += (long)(read_clock(CLOCK_THREAD_TICKED_USER) * 1e6);
    return unused;
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *directory = opendir("/proc/self/fd");
    CHECK(directory);
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static int count_mappings(void)
{
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    for (int c; (c = getc(maps)) != EOF;)
        count += c == '\n';
    fclose(maps);
    return count;
}

int main(void)
{
    int descriptors = count_descriptors(), mappings = count_mappings();
    /* On a crowded machine most run between two ticks, so it takes more to be worth 0.3 s. */
    for (int batch = 0; batch < 750 || ticked_us < 300000; batch++)
        run_threads(4, worker);
    CHECK(count_descriptors() < descriptors + 64);
    CHECK(count_mappings() < mappings + 256);
    return ok();
}
