/* The calls that wait for descriptors: see signal/program/wait.h. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "interpose/repeat.h"

EXPORTED int poll(struct pollfd *files, nfds_t count, int ms)
{
    RETURN_UNDISTURBED(NEXT(poll)(files, count, wait_ms_left(&wait, ms)), ms > 0, NULL);
}

EXPORTED int ppoll(struct pollfd *files, nfds_t count, const struct timespec *length,
                   const sigset_t *mask)
{
    RETURN_UNDISTURBED(NEXT(ppoll)(files, count, wait_time_left(&wait, length), mask), length,
                       mask);
}

EXPORTED int __poll_chk(struct pollfd *files, nfds_t count, int ms, size_t room)
{
    if (room / sizeof *files < count)
        __chk_fail();
    return poll(files, count, ms);
}

EXPORTED int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *length,
                         const sigset_t *mask, size_t room)
{
    if (room / sizeof *files < count)
        __chk_fail();
    return ppoll(files, count, length, mask);
}

/* The kernel counts the time-out down in place. */
EXPORTED int select(int count, fd_set *readable, fd_set *writable, fd_set *urgent,
                    struct timeval *length)
{
    RETURN_UNDISTURBED(NEXT(select)(count, readable, writable, urgent, length), false, NULL);
}

EXPORTED int pselect(int count, fd_set *readable, fd_set *writable, fd_set *urgent,
                     const struct timespec *length, const sigset_t *mask)
{
    RETURN_UNDISTURBED(
        NEXT(pselect)(count, readable, writable, urgent, wait_time_left(&wait, length), mask),
        length, mask);
}

EXPORTED int epoll_wait(int set, struct epoll_event *events, int room, int ms)
{
    RETURN_UNDISTURBED(NEXT(epoll_wait)(set, events, room, wait_ms_left(&wait, ms)), ms > 0, NULL);
}

EXPORTED
int epoll_pwait(int set, struct epoll_event *events, int room, int ms, const sigset_t *mask)
{
    RETURN_UNDISTURBED(NEXT(epoll_pwait)(set, events, room, wait_ms_left(&wait, ms), mask), ms > 0,
                       mask);
}

WRAPS_LATE(versioned_epoll_pwait2, epoll_pwait2, "GLIBC_2.35");
EXPORTED int versioned_epoll_pwait2(int set, struct epoll_event *events, int room,
                                    const struct timespec *length, const sigset_t *mask)
{
    RETURN_UNDISTURBED(
        NEXT_OF(versioned_epoll_pwait2)(set, events, room, wait_time_left(&wait, length), mask),
        length, mask);
}
