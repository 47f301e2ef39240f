/* Calls three identical busy methods at random, 40%, 50% and 10% of the time, for ever or until
 * Ctrl-C. A profile of it must show that split. At the end it prints the split that it really ran.
 *
 *     split [--slice MILLISECONDS] [--seconds SECONDS] [--shares FIRST,SECOND,THIRD]
 */
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The three must stay three frames: not inlined, and not merged for being identical. */
#if __has_attribute(noipa)
#define SEPARATE __attribute__((noipa))
#else
#define SEPARATE __attribute__((noinline))
#endif

enum { METHODS = 3 };

static double slice = 0.5, duration;
static double shares[METHODS] = {40, 50, 10};
static volatile sig_atomic_t stopped_by;

static inline __attribute__((always_inline)) double seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define METHOD(name)                                                                               \
    SEPARATE void name(void)                                                                       \
    {                                                                                              \
        const double end = seconds(CLOCK_MONOTONIC) + slice;                                       \
        while (seconds(CLOCK_MONOTONIC) < end && !stopped_by)                                      \
            continue;                                                                              \
    }

METHOD(firstMethod)
METHOD(secondMethod)
METHOD(thirdMethod)

static void stop(int number)
{
    stopped_by = number;
}

static _Noreturn void refuse(void)
{
    fputs("usage: split [--slice MILLISECONDS] [--seconds SECONDS] [--shares 40,50,10]\n", stderr);
    exit(2);
}

static double take_number(char **text, char terminator)
{
    const char *start = *text;
    const double number = strtod(start, text);

    if (*text == start || *(*text)++ != terminator || !(number >= 0))
        refuse();
    return number;
}

static void read_options(int argc, char **argv)
{
    static const struct option options[] = {{"slice", required_argument, NULL, 'l'},
                                            {"seconds", required_argument, NULL, 's'},
                                            {"shares", required_argument, NULL, 'h'},
                                            {0}};

    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'l')
            slice = take_number(&optarg, '\0') / 1000;
        else if (option == 's')
            duration = take_number(&optarg, '\0');
        else if (option == 'h')
            for (int i = 0; i < METHODS; i++)
                shares[i] = take_number(&optarg, i < METHODS - 1 ? ',' : '\0');
        else
            refuse();
    }
    if (optind < argc)
        refuse();
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"firstMethod", "secondMethod", "thirdMethod"};
    void (*const methods[])(void) = {firstMethod, secondMethod, thirdMethod};
    double spent[METHODS] = {0}, total = 0;

    read_options(argc, argv);
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    srand48(time(NULL) * 65537 + getpid());

    while (!stopped_by && (duration == 0 || total < duration)) {
        const double dice = drand48() * (shares[0] + shares[1] + shares[2]);
        const int chosen = (dice >= shares[0]) + (dice >= shares[0] + shares[1]);
        const double start = seconds(CLOCK_THREAD_CPUTIME_ID);
        methods[chosen]();
        const double took = seconds(CLOCK_THREAD_CPUTIME_ID) - start;
        spent[chosen] += took;
        total += took;
    }

    for (int i = 0; i < METHODS; i++)
        printf("%-12s %7.3f s %5.1f%%\n", names[i], spent[i], 100 * spent[i] / total);
    if (stopped_by) { /* end as the shell expects of an interrupted program */
        fflush(stdout);
        signal(stopped_by, SIG_DFL);
        raise(stopped_by);
    }
    return 0;
}
