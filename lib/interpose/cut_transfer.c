#include "interpose/cut_transfer.h"

#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

#include "lifecycle/linking/next.h"
#include "signal/program/idle.h"
#include "signal/state/session.h"

struct transfer transfer_begin(int file, enum transfer_kind kind)
{
    if (kind == RECEIVING)
        idle_before_receiving(file);
    return (struct transfer){wait_begin_transfer(), file, kind, 0};
}

/* Zero if there is none, or the file is no socket. */
static struct timeval time_limit(const struct transfer *transfer)
{
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    const int name = transfer->kind == RECEIVING ? SO_RCVTIMEO : SO_SNDTIMEO;

    sys(getsockopt, transfer->file, SOL_SOCKET, name, &limit, &size);
    return limit;
}

/* Another try would get the whole time-out again, so what is left of it is waited out here. */
static bool await_socket(struct transfer *transfer, struct timeval limit)
{
    struct pollfd socket = {transfer->file, transfer->kind == RECEIVING ? POLLIN : POLLOUT, 0};
    long ready;

    struct timespec length = timespec_of((uint64_t)limit.tv_usec * NS_PER_US + session->tick_ns);
    length.tv_sec += limit.tv_sec;
    do {
        wait_resume(&transfer->wait);
        ready = sys(ppoll, &socket, 1, wait_time_left(&transfer->wait, &length));
    } while (wait_end(ready == -EINTR) && ready == -EINTR);

    if (ready <= 0)
        errno = ready < 0 ? EINTR : transfer->kind == CONNECTING ? EINPROGRESS : EAGAIN;
    return ready > 0;
}

bool transfer_goes_on(struct transfer *transfer, long result)
{
    const bool is_interrupted = result < 0 && errno == EINTR;
    const struct timeval limit = is_interrupted ? time_limit(transfer) : (struct timeval){0};

    if (result > 0)
        wait_share_excuses(&transfer->wait);
    if (!wait_end(timerisset(&limit)))
        return false;
    transfer->cut_at = result > 0 ? result : 0;
    if (!is_interrupted || (timerisset(&limit) && !await_socket(transfer, limit)))
        return false;
    wait_resume(&transfer->wait);
    return true;
}

static long move(const struct transfer *transfer, char *bytes, size_t size, int flags)
{
    if (transfer->kind == RECEIVING)
        return NEXT(recv)(transfer->file, bytes, size, flags);
    return flags ? NEXT(send)(transfer->file, bytes, size, flags & ~MSG_FASTOPEN)
                 : NEXT(write)(transfer->file, bytes, size);
}

static size_t move_all(struct transfer *transfer, char *bytes, size_t size, int flags)
{
    size_t done = 0;
    long moved;

    do {
        *transfer = transfer_begin(transfer->file, transfer->kind);
        do
            moved = move(transfer, bytes + done, size - done, flags);
        while (transfer_goes_on(transfer, moved));
        done += moved > 0 ? (size_t)moved : 0;
    } while (transfer->cut_at && done < size);
    return done;
}

/* A datagram is whole, however short. */
static bool would_move_all(const struct transfer *transfer, int flags)
{
    int type = SOCK_STREAM;
    socklen_t size = sizeof type;

    if (transfer->kind == RECEIVING && (flags & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL)
        return false;
    sys(getsockopt, transfer->file, SOL_SOCKET, SO_TYPE, &type, &size);
    return type == SOCK_STREAM;
}

long transfer_finish_parts(struct transfer *transfer, const struct iovec *parts, size_t count,
                           int flags)
{
    const int saved_errno = errno;
    size_t done = (size_t)transfer->cut_at, start = 0;

    if (!would_move_all(transfer, flags))
        return transfer->cut_at;
    for (size_t i = 0; i < count && done >= start; i++) {
        const size_t offset = done - start;
        if (offset < parts[i].iov_len)
            done += move_all(transfer, (char *)parts[i].iov_base + offset,
                             parts[i].iov_len - offset, flags);
        start += parts[i].iov_len;
    }
    errno = saved_errno;
    return (long)done;
}

long transfer_finish(struct transfer *transfer, const void *bytes, size_t size, int flags)
{
    return transfer_finish_parts(transfer, &(struct iovec){(void *)bytes, size}, 1, flags);
}

long transfer_finish_message(struct transfer *transfer, const struct msghdr *message, int flags)
{
    /* Reading on would lose the next control message. */
    if (transfer->kind == RECEIVING && message->msg_control)
        return transfer->cut_at;
    return transfer_finish_parts(transfer, message->msg_iov, message->msg_iovlen, flags);
}
