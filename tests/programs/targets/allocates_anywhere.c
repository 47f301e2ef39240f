/* Allocates where a wrapper of malloc is most likely to go wrong: before main, inside dlsym, in a
 * signal handler, during fork, at a thread's exit and on a thread of glibc's own. Each in_*
 * function leaks one large block. */
#include "target.h"

#include <dlfcn.h>
#include <semaphore.h>

enum { LARGE = 32 << 20 };

static void *volatile sink;
static volatile sig_atomic_t is_done;
static sem_t has_fired;

#define LEAKS(name, ...)                                                                           \
    FRAME void name(__VA_ARGS__)                                                                   \
    {                                                                                              \
        errno = EDOM;                                                                              \
        CHECK((sink = malloc(LARGE)) && errno == EDOM);                                            \
    }

LEAKS(in_constructor, void)
LEAKS(in_handler, int number __attribute__((unused)))
LEAKS(in_fork_prepare, void)
LEAKS(in_fork_parent, void)
LEAKS(in_fork_child, void)
LEAKS(in_last_destructor, void)
LEAKS(in_timer_thread, void)
LEAKS(in_small_stack, void)
LEAKS(in_exit_hook, void)

/* The process's first allocation is the one that dlsym makes for its complaint. */
static void before_libraries(void)
{
    CHECK(!dlsym(RTLD_DEFAULT, "no_such_function") && strstr(dlerror(), "no_such_function"));
    CHECK(!dlerror());
}

static void (*const first)(void)
    __attribute__((used, section(".preinit_array"))) = before_libraries;

static __attribute__((constructor)) void before_main(void)
{
    in_constructor();
}

static pthread_key_t key;

static void destroy(void *round)
{
    if ((intptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, (char *)round + 1);
    else
        in_last_destructor();
}

static void *end_soon(void *unused)
{
    in_small_stack();
    pthread_setspecific(key, (void *)1);
    return unused;
}

static void on_timer(union sigval unused)
{
    (void)unused;
    in_timer_thread();
    sem_post(&has_fired);
}

static void *churn(void *unused)
{
    for (size_t i = 0; !is_done; i++)
        free(realloc(calloc(1, i % 5000 + 1), i % 70000 + 1));
    return unused;
}

BURN void burn_while_forking(void)
{
    FOR_CPU (0.3) {
        const pid_t child = checked_fork();
        if (child == 0) {
            free(sink = malloc(LARGE));
            _exit(0);
        }
        spin(0.01);
        CHECK(exited_with(wait_status(child), 0));
    }
}

int main(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    pthread_t threads[2];
    timer_t timer;

    CHECK(!dlerror());
    CHECK(sigaltstack(&(stack_t){guarded_stack(32 << 10), 0, 32 << 10}, NULL) == 0);
    handle_signal(SIGUSR1, in_handler, SA_ONSTACK);
    raise(SIGUSR1);

    CHECK(pthread_key_create(&key, destroy) == 0);
    start_threads(threads, 1, 16 << 10, end_soon);
    join_threads(threads, 1);

    CHECK(sem_init(&has_fired, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    CHECK(sem_wait(&has_fired) == 0);

    start_threads(threads, 2, 0, churn);
    burn_while_forking();
    is_done = 1;
    join_threads(threads, 2);

    CHECK(pthread_atfork(in_fork_prepare, in_fork_parent, in_fork_child) == 0);
    const pid_t child = checked_fork();
    if (child == 0)
        _exit(0);
    CHECK(exited_with(wait_status(child), 0) && atexit(in_exit_hook) == 0);
    return ok();
}
