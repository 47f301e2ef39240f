/* Many threads that all sleep, or all compute under 32 frames. Prints the CPU time that the process
 * used per second while they did, and the memory that it has touched, in KB.
 *
 *     crowd idle|busy THREADS SECONDS
 */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "truth.h"

FRAME void *in_idle_thread(void *unused)
{
    pause();
    return unused;
}

FRAME long descend(long depth)
{
    if (depth == 0)
        compute(LONG_MAX);
    volatile long below = depth > 0 ? descend(depth - 1) : 0;
    return below;
}

FRAME void *in_busy_thread(void *unused)
{
    descend(29);
    return unused;
}

static long touched_kb(void)
{
    FILE *status = fopen("/proc/self/smaps_rollup", "r");
    char line[256];
    long kb = 0;

    while (status && fgets(line, sizeof line, status) && sscanf(line, "Anonymous: %ld", &kb) != 1)
        continue;
    if (status)
        fclose(status);
    return kb;
}

int main(int argc, char **argv)
{
    pthread_attr_t attributes;
    pthread_t thread;

    if (argc != 4)
        return 2;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    for (int i = atoi(argv[2]); i > 0; i--) {
        if (pthread_create(&thread, &attributes,
                           strcmp(argv[1], "idle") == 0 ? in_idle_thread : in_busy_thread, NULL))
            return 1;
    }
    const double start = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    usleep((useconds_t)(atof(argv[3]) * 1e6));
    printf("cpu_percent %.3f\ntouched_kb %ld\n",
           100 * (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (seconds(CLOCK_MONOTONIC) - start),
           touched_kb());
}
