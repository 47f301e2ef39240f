/* Is linked with the library, and starts it only when it has handlers, and threads that block every
 * signal. Until then, the kernel has nothing but what the program gave it. */
#include "targets/target.h"
#include <poll.h>
#include <sampler.h>

enum { STACK_BYTES = 64 << 10 };

static _Atomic int ready, has_started;
static int gate[2];
static volatile sig_atomic_t handled;
static _Thread_local char *alternate;

static uint64_t caught_signals(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    unsigned long caught = 0;
    char line[256];

    while (fgets(line, sizeof line, status))
        sscanf(line, "SigCgt: %lx", &caught);
    fclose(status);
    return caught & ~(UINT64_C(3) << 31); /* glibc's own two */
}

static void check_stack(int number)
{
    CHECK((uintptr_t)&number - (uintptr_t)alternate < STACK_BYTES);
    handled++;
}

static void block_all(void)
{
    sigset_t all;

    sigfillset(&all);
    alternate = guarded_stack(STACK_BYTES);
    CHECK(sigaltstack(&(stack_t){alternate, 0, STACK_BYTES}, NULL) == 0);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
}

static void check_settings(void)
{
    sigset_t set;
    stack_t stack;

    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == alternate);
    CHECK(raise(SIGPROF) == 0 && raise(SIGUSR1) == 0);
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, SIGPROF));
    sigdelset(&set, SIGUSR1);
    CHECK(sigsuspend(&set) == -1 && handled);
}

BURN void burn_in_early_worker(void)
{
    spin(0.3);
}

BURN void burn_in_early_sleeper(void)
{
    spin(0.3);
}

BURN void burn_in_starter(void)
{
    spin(0.3);
}

static void *work(void *is_sleeper)
{
    CHECK(raise(SIGPROF) == 0); /* it has inherited the mask */
    block_all();
    check_settings();
    ready++;
    if (is_sleeper) {
        CHECK(poll(&(struct pollfd){gate[0], POLLIN, 0}, 1, -1) == 1);
        burn_in_early_sleeper();
    } else {
        while (!has_started)
            spin_once();
        burn_in_early_worker();
    }
    check_settings();
    return NULL;
}

int main(void)
{
    pthread_t threads[2];

    CHECK(caught_signals() == 0 && pipe(gate) == 0);
    handle_signal(SIGUSR1, check_stack, SA_ONSTACK);
    block_all();
    start_threads(threads, 2, 0, work);
    while (ready < 2)
        usleep(10000);
    CHECK(caught_signals() == 1 << (SIGUSR1 - 1));

    CHECK(sampler_start("test.prof") == 0);
    has_started = 1;
    burn_in_starter();
    CHECK(write(gate[1], "", 1) == 1 && setuid(getuid()) == 0);
    join_threads(threads, 2);
    check_settings();
    return ok();
}
