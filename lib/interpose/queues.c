/* The calls that wait for a semaphore, a message or a request, and that the kernel does not start
 * again after a handler: see signal/program/wait.h. */
#include <aio.h>
#include <semaphore.h>
#include <sys/msg.h>
#include <sys/sem.h>

#include "interpose/repeat.h"

EXPORTED int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    RETURN_UNDISTURBED(NEXT(sem_timedwait)(semaphore, deadline), false, NULL);
}

WRAPS_LATE(versioned_sem_clockwait, sem_clockwait, "GLIBC_2.30");
EXPORTED int versioned_sem_clockwait(sem_t *semaphore, clockid_t clock,
                                     const struct timespec *deadline)
{
    RETURN_UNDISTURBED(NEXT_OF(versioned_sem_clockwait)(semaphore, clock, deadline), false, NULL);
}

/* The same call, as it was named when it moved into libc. */
WRAPS_LATE(versioned_sem_clockwait_in_libc, sem_clockwait, "GLIBC_2.34");
EXPORTED int versioned_sem_clockwait_in_libc(sem_t *semaphore, clockid_t clock,
                                             const struct timespec *deadline)
{
    return versioned_sem_clockwait(semaphore, clock, deadline);
}

EXPORTED int semop(int set, struct sembuf *operations, size_t count)
{
    RETURN_UNDISTURBED(NEXT(semop)(set, operations, count), false, NULL);
}

EXPORTED
int semtimedop(int set, struct sembuf *operations, size_t count, const struct timespec *length)
{
    RETURN_UNDISTURBED(NEXT(semtimedop)(set, operations, count, wait_time_left(&wait, length)),
                       length, NULL);
}

EXPORTED ssize_t msgrcv(int queue, void *message, size_t room, long type, int flags)
{
    RETURN_UNDISTURBED(NEXT(msgrcv)(queue, message, room, type, flags), false, NULL);
}

EXPORTED int msgsnd(int queue, const void *message, size_t size, int flags)
{
    RETURN_UNDISTURBED(NEXT(msgsnd)(queue, message, size, flags), false, NULL);
}

EXPORTED
int aio_suspend(const struct aiocb *const requests[], int count, const struct timespec *length)
{
    RETURN_UNDISTURBED(NEXT(aio_suspend)(requests, count, wait_time_left(&wait, length)), length,
                       NULL);
}

EXPORTED int aio_suspend64(const struct aiocb64 *const requests[], int count,
                           const struct timespec *length)
{
    return aio_suspend((const struct aiocb *const *)requests, count, length);
}
