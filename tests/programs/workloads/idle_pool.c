/* Three workers queue for one lock, beside eight threads that never get any work. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

enum { WORKERS = 3, SPARES = 8, UPDATES = 10, HELD_US = 20000 };

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;

static void *await_work(void *number)
{
    char name[16];

    snprintf(name, sizeof name, "spare-%d", (int)(intptr_t)number);
    pthread_setname_np(pthread_self(), name);
    pthread_mutex_lock(&queue_lock);
    while (pthread_cond_wait(&has_work, &queue_lock) == 0)
        ;
    return NULL;
}

static void *update_table(void *unused)
{
    for (int i = 0; i < UPDATES; i++) {
        pthread_mutex_lock(&table_lock);
        usleep(HELD_US);
        pthread_mutex_unlock(&table_lock);
    }
    return unused;
}

int main(void)
{
    pthread_t workers[WORKERS], spare;

    for (intptr_t i = 0; i < SPARES; i++)
        pthread_create(&spare, NULL, await_work, (void *)i);
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, update_table, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return 0;
}
