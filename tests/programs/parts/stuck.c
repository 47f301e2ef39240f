/* Two threads deadlock, a third queues behind them, one spins, and COUNT more wait for a condition.
 *     stuck COUNT */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both_hold, never;
static volatile int turns;

static void *take_both(void *first)
{
    const int which = first == locks ? 0 : 1;

    pthread_setname_np(pthread_self(), which ? "right" : "left");
    pthread_mutex_lock(&locks[which]);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(&locks[!which]);
    return NULL;
}

static void *queue_behind(void *unused)
{
    pthread_setname_np(pthread_self(), "behind");
    pthread_mutex_lock(&locks[0]);
    return unused;
}

static void *idle(void *unused)
{
    pthread_barrier_wait(&never);
    return unused;
}

static void *spin(void *unused)
{
    pthread_setname_np(pthread_self(), "spinner");
    while (turns >= 0)
        turns = turns % 1000 + 1;
    return unused;
}

int main(int count, char **words)
{
    const unsigned idlers = count > 1 ? (unsigned)strtoul(words[1], NULL, 10) : 0;
    pthread_t thread;

    alarm(100);
    pthread_barrier_init(&both_hold, NULL, 3);
    pthread_barrier_init(&never, NULL, idlers + 1);
    pthread_create(&thread, NULL, take_both, &locks[0]);
    pthread_create(&thread, NULL, take_both, &locks[1]);
    pthread_barrier_wait(&both_hold);
    pthread_create(&thread, NULL, queue_behind, NULL);
    for (unsigned i = 0; i < idlers; i++)
        pthread_create(&thread, NULL, idle, NULL);
    if (idlers > 0)
        pthread_create(&thread, NULL, spin, NULL);
    close(creat("ready", 0644));
    pause();
}
