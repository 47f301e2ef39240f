#include "signal/host/transfer.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "signal/state/session.h"

/* A socket counts its time in ticks too, and this clock is the cheapest. */
struct transfer transfer_begin(int file, enum transfer_kind kind)
{
    return (struct transfer){wait_begin_on(CLOCK_MONOTONIC_COARSE), file, kind, false};
}

static void read_option(int file, int name, void *value, socklen_t size)
{
    sys(getsockopt, file, SOL_SOCKET, name, value, &size);
}

/* Zero if there is none, or the file is no socket. */
static struct timeval time_limit(const struct transfer *transfer)
{
    struct timeval limit = {0};

    read_option(transfer->file, transfer->kind == RECEIVING ? SO_RCVTIMEO : SO_SNDTIMEO, &limit,
                sizeof limit);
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
    } while (wait_end(false) && ready == -EINTR);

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
    transfer->is_cut = result > 0;
    if (!is_interrupted || (timerisset(&limit) && !await_socket(transfer, limit)))
        return false;
    wait_resume(&transfer->wait);
    return true;
}

static size_t move_all(struct transfer *transfer, const char *bytes, size_t size, mover *move,
                       int flags)
{
    size_t done = 0;
    ssize_t moved;

    do {
        transfer->wait = wait_begin_on(CLOCK_MONOTONIC_COARSE);
        transfer->is_cut = false;
        while (transfer_goes_on(transfer,
                                moved = move(transfer->file, bytes + done, size - done, flags)))
            continue;
        done += moved > 0 ? (size_t)moved : 0;
    } while (transfer->is_cut && done < size);
    return done;
}

ssize_t transfer_finish(struct transfer *transfer, size_t done, const struct iovec *parts,
                        size_t count, mover *move, int flags)
{
    const int saved_errno = errno;
    int type = SOCK_STREAM;
    size_t start = 0;

    /* A datagram is whole, however short. */
    read_option(transfer->file, SO_TYPE, &type, sizeof type);
    for (size_t i = 0; type == SOCK_STREAM && i < count && done >= start; i++) {
        const size_t offset = done - start;
        if (offset < parts[i].iov_len)
            done += move_all(transfer, (char *)parts[i].iov_base + offset,
                             parts[i].iov_len - offset, move, flags);
        start += parts[i].iov_len;
    }
    errno = saved_errno;
    return (ssize_t)done;
}
