/* A thread that is blocked on a mutex is cancelled, jumps out of a handler, or is left behind by a
 * fork. And a mutex is unmapped by the thread that gets it, while its last holder is still in the
 * call that released it. */
#include "target.h"
#include <semaphore.h>
#include <setjmp.h>

enum way { CANCELLED_AT_ONCE, CANCELLED_LATER, JUMPS, WAYS };

static pthread_mutex_t *mutex;
static enum way way;
static sem_t started;
static sigjmp_buf escape;
static _Atomic int cleaned, was_taken;

static void clean(void *unused)
{
    (void)unused;
    cleaned++;
}

static void jump(int number)
{
    siglongjmp(escape, number);
}

static void *block(void *unused)
{
    if (sigsetjmp(escape, 1))
        return &escape;
    pthread_cleanup_push(clean, NULL);
    CHECK(sem_post(&started) == 0);
    if (way == CANCELLED_AT_ONCE)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); // NOLINT: the point of the test
    CHECK(pthread_mutex_lock(mutex) == 0 && pthread_mutex_unlock(mutex) == 0);
    was_taken++;
    pthread_testcancel();
    pthread_cleanup_pop(0);
    return unused;
}

static void await_waiter(void)
{
    while (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) != 2)
        usleep(200);
}

static void check_in_child(void)
{
    const pid_t child = checked_fork();

    if (child == 0)
        _exit(pthread_mutex_unlock(mutex) || pthread_mutex_lock(mutex));
    CHECK(exited_with(wait_status(child), 0));
}

static void leave_behind(void)
{
    pthread_t thread;
    void *result;

    CHECK(pthread_mutex_lock(mutex) == 0);
    start_threads(&thread, 1, 0, block);
    CHECK(sem_wait(&started) == 0);
    await_waiter();
    check_in_child();
    CHECK((way == JUMPS ? pthread_kill(thread, SIGUSR1) : pthread_cancel(thread)) == 0);
    CHECK(way != CANCELLED_LATER || pthread_mutex_unlock(mutex) == 0);
    CHECK(pthread_join(thread, &result) == 0);
    CHECK(result == (way == JUMPS ? (void *)&escape : PTHREAD_CANCELED));
    CHECK(way == CANCELLED_LATER || pthread_mutex_unlock(mutex) == 0);
}

static void *take_and_unmap(void *unused)
{
    CHECK(pthread_mutex_lock(mutex) == 0 && pthread_mutex_unlock(mutex) == 0);
    CHECK(munmap(mutex, sizeof(pthread_mutex_t)) == 0);
    return unused;
}

BURN void burn_holding_mutex(void)
{
    pthread_t thread;

    CHECK(pthread_mutex_lock(mutex) == 0);
    start_threads(&thread, 1, 0, take_and_unmap);
    spin(0.03);
    await_waiter();
    CHECK(pthread_mutex_unlock(mutex) == 0);
    join_threads(&thread, 1);
}

int main(void)
{
    enum { ROUNDS = 10 };

    CHECK(sem_init(&started, 0, 0) == 0);
    handle_signal(SIGUSR1, jump, 0);
    for (int round = 0; round < ROUNDS; round++) {
        mutex = (pthread_mutex_t *)map_pages(sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE);
        for (way = 0; way < WAYS; way++)
            leave_behind();
        burn_holding_mutex();
    }
    CHECK(cleaned == 2 * ROUNDS && was_taken == ROUNDS);
    return ok();
}
