/* What a thread may do in and around a wait that comes after computing, when its system calls are
 * trapped: be cancelled, unwind or jump out of a handler, and rely on its registers and mask. */
#include <execinfo.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "own_call.h"
#include "target.h"

static int empty[2];
static atomic_int is_about_to_wait, was_cleaned_up, alarms;
static sigjmp_buf out_of_wait;
static void *caller;
static uintptr_t first_frame, last_frame;

BURN void burn_before_waiting(void)
{
    spin(0.06);
}

static void clean_up(void *unused)
{
    (void)unused;
    was_cleaned_up = 1;
}

static void *wait_for_ever(void *unused)
{
    char byte;

    pthread_cleanup_push(clean_up, NULL);
    burn_before_waiting();
    is_about_to_wait = 1;
    CHECK(read(empty[0], &byte, 1) == 2);
    pthread_cleanup_pop(0);
    return unused;
}

static void is_cancelled(void)
{
    pthread_t thread;
    void *result;

    start_threads(&thread, 1, 0, wait_for_ever);
    while (!is_about_to_wait)
        usleep(1000);
    usleep(20000);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED && was_cleaned_up);
}

static void set_alarm(long first_us, long then_us)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, then_us}, {0, first_us}}, NULL);
}

static void unwind_and_jump(int number)
{
    void *frames[32];
    int depth = backtrace(frames, COUNT(frames));

    (void)number;
    while (depth > 0 && frames[depth - 1] != caller)
        depth--;
    CHECK(depth > 0);
    siglongjmp(out_of_wait, 1);
}

FRAME void unwinds_and_jumps_out(void)
{
    char byte;

    backtrace(&caller, 1); /* it loads a library the first time */
    caller = __builtin_return_address(0);
    handle_signal(SIGALRM, unwind_and_jump, 0);
    if (sigsetjmp(out_of_wait, 1) == 0) {
        burn_before_waiting();
        set_alarm(5000, 0);
        CHECK(read(empty[0], &byte, 1) == 2);
    }
}

static void count_alarm(int number)
{
    (void)number;
    last_frame = (uintptr_t)__builtin_frame_address(0);
    if (++alarms == 2)
        first_frame = last_frame;
    if (alarms == 40) {
        set_alarm(0, 0);
        CHECK(write(empty[1], "", 1) == 1);
    }
}

/* The signal's own frame may differ a little. */
static void restarts_without_growing_its_stack(void)
{
    char byte;

    handle_signal(SIGALRM, count_alarm, SA_RESTART);
    burn_before_waiting();
    set_alarm(3000, 3000);
    CHECK(read(empty[0], &byte, 1) == 1);
    CHECK(labs((long)(first_frame - last_frame)) < 4096 + 2048);
}

/* A leaf keeps these in the red zone and in registers. */
FRAME double sleeps_as_a_leaf(double kept, long also_kept)
{
    volatile long locals[12];
    const struct timespec length = {0, 1500000};

    for (int i = 0; i < COUNT(locals); i++)
        locals[i] = i;
    long wrong = OWN_CALL(nanosleep, &length);
    for (int i = 0; i < COUNT(locals); i++)
        wrong |= locals[i] - i;
    return wrong ? 0 : kept * (double)also_kept;
}

static int is_blocked(int number)
{
    uint64_t mask = 0;

    CHECK(OWN_CALL(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask) == 0);
    return (int)(mask >> (number - 1) & 1);
}

static void keeps_sigsys_blocked_and_pending(void)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, SIGSYS);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    burn_before_waiting();
    CHECK(is_blocked(SIGSYS));
    CHECK(kill(getpid(), SIGSYS) == 0);
    burn_before_waiting();
    CHECK(is_blocked(SIGSYS) && sigtimedwait(&only, NULL, &(struct timespec){0}) == SIGSYS);
}

int main(void)
{
    CHECK(pipe(empty) == 0);
    is_cancelled();
    unwinds_and_jumps_out();
    restarts_without_growing_its_stack();
    for (int i = 1; i < 50; i++) {
        spin(0.001);
        CHECK(sleeps_as_a_leaf(0.5, i) == 0.5 * i);
    }
    keeps_sigsys_blocked_and_pending();
    return ok();
}
