/* Changes the heap in the way that its argument names. Blocks are whole mebibytes. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>

#include "targets/target.h"

#define MIB ((size_t)1 << 20)

typedef void *pointer;

static volatile pointer sink;
static volatile size_t no_bytes;

#define ALLOCATES(name, call)                                                                      \
    FRAME pointer name(void *old __attribute__((unused)), size_t size)                             \
    {                                                                                              \
        return sink = (call);                                                                      \
    }

ALLOCATES(by_malloc, malloc(size))
ALLOCATES(by_calloc, calloc(size / 8, 8))
ALLOCATES(by_realloc, realloc(old, size))
ALLOCATES(by_reallocarray, reallocarray(old, size / 8, 8))
ALLOCATES(by_memalign, memalign(64, size))
ALLOCATES(by_aligned_alloc, aligned_alloc(64, size))
ALLOCATES(by_posix_memalign, posix_memalign(&old, 64, size) ? NULL : old)
ALLOCATES(by_valloc, valloc(size))
ALLOCATES(by_child, malloc(size))

static void every_call(void)
{
    void *(*const calls[])(void *, size_t) = {by_malloc,       by_calloc,        by_realloc,
                                              by_reallocarray, by_memalign,      by_aligned_alloc,
                                              by_valloc,       by_posix_memalign};

    for (int i = 0; i < COUNT(calls); i++) {
        free(calls[i](NULL, 2 * MIB));
        calls[i](NULL, MIB);
    }
}

static void resize(void)
{
    by_realloc(by_malloc(NULL, MIB), 8 * MIB);
    by_realloc(by_malloc(NULL, 4 * MIB), 2 * MIB);
    CHECK(!by_realloc(by_malloc(NULL, 16 * MIB), no_bytes));
    CHECK(!by_realloc(by_calloc(NULL, 3 * MIB), SIZE_MAX / 2) && errno == ENOMEM);
    CHECK(!by_reallocarray(by_calloc(NULL, 2 * MIB), SIZE_MAX - 7) && errno == ENOMEM);
}

/* Each thread frees what another has allocated, and addresses are used again at once. */
static void *trade(void *unused)
{
    static void *_Atomic shelf;

    for (int i = 0; i < 10000; i++)
        free(atomic_exchange(&shelf, by_realloc(by_malloc(NULL, 100), 200 + (size_t)i % 999)));
    free(atomic_exchange(&shelf, NULL));
    return unused;
}

static void threads(void)
{
    run_threads(8, trade);
    by_calloc(NULL, MIB);
}

static void forks(void)
{
    void *const dropped_by_child = by_calloc(NULL, 2 * MIB), *const both = by_valloc(NULL, 8 * MIB);

    by_malloc(NULL, MIB);
    const pid_t child = checked_fork();
    free(both);
    if (child == 0) {
        free(dropped_by_child);
        by_child(NULL, 4 * MIB);
        _exit(0);
    }
    CHECK(exited_with(wait_status(child), 0));
}

/* Children that all had their parent's luck would give all of these bytes, or none. */
static void many_children(void)
{
    for (int i = 0; i < 200; i++) {
        const pid_t child = checked_fork();
        if (child == 0)
            _exit(!by_child(NULL, MIB / 4));
        CHECK(exited_with(wait_status(child), 0));
    }
}

static void killed(void)
{
    void *const block = by_calloc(NULL, 2 * MIB);

    by_malloc(NULL, MIB);
    usleep(1000);
    free(block);
    usleep(1000);
    raise(SIGKILL);
}

static void rotated(void)
{
    void *const block = by_calloc(NULL, 2 * MIB);

    by_malloc(NULL, MIB);
    usleep(1100000);
    free(block);
    usleep(1100000);
    by_valloc(NULL, 4 * MIB);
}

/* The free is in a chunk that cannot be written. */
static void write_fails(void)
{
    int (*const flush)(void) = dlsym(RTLD_DEFAULT, "sampler_flush");
    void *const block = by_calloc(NULL, 2 * MIB);
    struct rlimit limit;

    by_malloc(NULL, MIB);
    CHECK(flush() == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, limit.rlim_max}) == 0);
    free(block);
    CHECK(flush() != 0 && setrlimit(RLIMIT_FSIZE, &limit) == 0 && flush() == 0);
    raise(SIGKILL);
}

static void paused(void)
{
    int (*const pause)(void) = dlsym(RTLD_DEFAULT, "sampler_pause");
    void *const block = by_calloc(NULL, 2 * MIB);

    by_malloc(NULL, MIB);
    pause();
    free(block);
    by_valloc(NULL, 4 * MIB);
}

/* Prints how many KiB the process grew by, after it had warmed up. */
static void churn(void)
{
    size_t before = 0;

    for (int i = 0; i < 200000; i++) {
        free(by_malloc(NULL, MIB / 16));
        free(by_calloc(NULL, 64));
        if (i == 20000)
            before = address_space_in_use();
    }
    printf("%zu\n", (address_space_in_use() - before) >> 10);
}

static void flood(void)
{
    for (int i = 0; i < 2000000; i++)
        free(by_malloc(NULL, MIB));
    for (int i = 0; i < 100; i++)
        by_valloc(NULL, 32 * MIB);
}

static void own_pool(void)
{
    memset(map_pages(64 * MIB, PROT_READ | PROT_WRITE), 1, 64 * MIB);
}

#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int count, char **arguments)
{
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(every_call), CASE(resize),  CASE(threads),     CASE(forks),
                 CASE(killed),     CASE(rotated), CASE(write_fails), CASE(paused),
                 CASE(churn),      CASE(flood),   CASE(own_pool),    CASE(many_children)};

    for (int i = 0; i < COUNT(cases); i++) {
        if (count == 2 && strcmp(arguments[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
