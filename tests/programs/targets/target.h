/* Shared by the target programs. A target that behaved prints "ok" last and exits 0. Its burn_*
 * functions use about 0.3 s of CPU or more, and a profile must show each of them. */
#ifndef TARGET_H
#define TARGET_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME static __attribute__((noipa))
#define INLINE static inline __attribute__((always_inline))
#ifdef __cplusplus
#define BURN extern "C" __attribute__((noipa))
#else
#define BURN __attribute__((noipa))
#endif

#define SELF "/proc/self/exe"
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

/* Repeats the next statement until this thread has used that much more CPU. */
#define FOR_CPU(seconds) for (double end_ = thread_cpu() + (seconds); thread_cpu() < end_;)

static inline __attribute__((noreturn)) void fail(int line, const char *condition)
{
    dprintf(STDOUT_FILENO, "FAILED line %d: %s (errno %d)\n", line, condition, errno);
    _exit(1);
}

static inline int ok(void)
{
    CHECK(write(STDOUT_FILENO, "ok\n", 3) == 3);
    return 0;
}

INLINE double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

INLINE double thread_cpu(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* A few tens of microseconds of arithmetic, with no call and no memory access. */
INLINE void spin_once(void)
{
    uint64_t state = 1;
    for (int i = 0; i < 20000; i++) {
        state = state * 6364136223846793005u + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

/* Reads the CPU clock seldom: each read lets the scheduler switch threads between two ticks. */
INLINE void spin(double seconds)
{
    const double end = thread_cpu() + seconds;
    double left = seconds;

    while (left > 0) {
        const double until = read_clock(CLOCK_MONOTONIC) + left;
        while (read_clock(CLOCK_MONOTONIC) < until)
            spin_once();
        left = end - thread_cpu();
    }
}

/* aarch64 allows no stack below 128 KB. */
static inline size_t allowed_stack(size_t size)
{
    return size < (size_t)PTHREAD_STACK_MIN ? (size_t)PTHREAD_STACK_MIN : size;
}

/* A stack_size of 0 takes the default. */
static inline void start_threads(pthread_t *threads, int count, size_t stack_size,
                                 void *(*body)(void *))
{
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    if (stack_size)
        CHECK(pthread_attr_setstacksize(&attributes, allowed_stack(stack_size)) == 0);
    for (intptr_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &attributes, body, (void *)i) == 0);
    pthread_attr_destroy(&attributes);
}

static inline void join_threads(pthread_t *threads, int count)
{
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

static inline void run_threads(int count, void *(*body)(void *))
{
    pthread_t threads[16];
    CHECK(count <= COUNT(threads));
    start_threads(threads, count, 0, body);
    join_threads(threads, count);
}

static inline pid_t checked_fork(void)
{
    pid_t child = fork();
    CHECK(child >= 0);
    return child;
}

static inline int wait_status(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) > 0);
    return status;
}

static inline int exited_with(int status, int code)
{
    return WIFEXITED(status) && WEXITSTATUS(status) == code;
}

static inline int killed_by(int status, int number)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == number;
}

static inline void handle_signal(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = handler;
    action.sa_flags = flags;
    CHECK(sigaction(number, &action, NULL) == 0);
}

static inline void set_limit(int resource, rlim_t value)
{
    struct rlimit limit = {value, value};
    CHECK(setrlimit(resource, &limit) == 0);
}

static inline char *map_pages(size_t size, int protection)
{
    void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    return (char *)pages;
}

/* A stack with a guard below it, so that an overflow faults instead of passing unseen. */
static inline char *guarded_stack(size_t size)
{
    const size_t guard = 64 << 10;
    char *stack = map_pages(guard + size, PROT_NONE) + guard;
    CHECK(mprotect(stack, size, PROT_READ | PROT_WRITE) == 0);
    return stack;
}

static inline size_t address_space_in_use(void)
{
    size_t pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    CHECK(statm && fscanf(statm, "%zu", &pages) == 1);
    fclose(statm);
    return pages * getpagesize();
}

/* A program or library from ../parts. */
static inline const char *part_path(const char *name)
{
    static char path[4200];
    CHECK(realpath(SELF, path));
    char *own_name = strrchr(path, '/');
    snprintf(own_name, 100, "/../parts/%s", name);
    return path;
}

#endif
