/* Takes as many of something as a limit of 12 allows, prints how many, and works. In a user
 * namespace of its own, no other process counts against the limit.
 *
 *     uses_up timers|signals|threads|children|commands|descriptors
 */
#include "targets/target.h"

#include <spawn.h>

enum { LIMIT = 12 };

BURN void burn_at_the_limit(void)
{
    spin(0.1);
}

static void *wait_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static int take_one(const char *what)
{
    static int until_we_end[2];
    pthread_t thread;
    timer_t timer;

    if (strcmp(what, "timers") == 0)
        return timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0;
    if (strcmp(what, "signals") == 0)
        return sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == 0;
    if (strcmp(what, "descriptors") == 0) /* whose limit is the caller's to set */
        return open("/dev/null", O_RDONLY) >= 0;
    if (strcmp(what, "threads") == 0)
        return pthread_create(&thread, NULL, wait_for_ever, NULL) == 0;
    if (strcmp(what, "commands") == 0) /* which count until they are waited for */
        return posix_spawn(NULL, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, NULL) == 0;

    CHECK(until_we_end[0] || pipe(until_we_end) == 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(close(until_we_end[1]) || read(until_we_end[0], &(char){0}, 1));
    return child > 0;
}

int main(int argc, char **argv)
{
    sigset_t queued;
    int count = 0;

    CHECK(argc == 2);
    sigemptyset(&queued);
    sigaddset(&queued, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &queued, NULL);
    set_limit(RLIMIT_SIGPENDING, LIMIT);
    if (strcmp(argv[1], "descriptors") != 0)
        set_limit(RLIMIT_NPROC, LIMIT);
    spin(0.03);
    while (count < 2 * LIMIT && take_one(argv[1]))
        count++;
    burn_at_the_limit();
    printf("%d\n", count);
    return 0;
}
