/* Two threads that count in turn, under a mutex and a condition. */
#include <pthread.h>
#include <stdint.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static intptr_t count;

static void *take_turns(void *parity)
{
    pthread_mutex_lock(&mutex);
    for (int turn = 0; turn < 100; turn++) {
        while (count % 2 != (intptr_t)parity)
            pthread_cond_wait(&changed, &mutex);
        count++;
        pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

int main(void)
{
    pthread_t other;

    pthread_create(&other, NULL, take_turns, (void *)1);
    take_turns(NULL);
    return pthread_join(other, NULL);
}
