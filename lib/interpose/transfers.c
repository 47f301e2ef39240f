/* The calls that wait on a socket or a pipe: see signal/host/transfer.h. */
#include <sys/socket.h>
#include <unistd.h>

#include "interpose/repeat.h"
#include "signal/host/transfer.h"

/* A wrapper's whole body. With `is_whole`, the call moves all of its parts before it returns. */
#define RETURN_TRANSFERRED(kind, call, is_whole, parts, count, move, flags)                        \
    for (struct transfer transfer = transfer_begin(file, kind);;) {                                \
        const __typeof__(call) result = (call);                                                    \
        if (!transfer_goes_on(&transfer, result))                                                  \
            return transfer.is_cut && (is_whole)                                                   \
                       ? (__typeof__(call))transfer_finish(&transfer, (size_t)result, parts,       \
                                                           count, move, flags)                     \
                       : result;                                                                   \
    }

#define RETURN_FIRST(kind, call) RETURN_TRANSFERRED(kind, call, false, NULL, 0, NULL, 0)
#define ONE_PART(bytes, size) (&(struct iovec){(void *)(bytes), size})

static ssize_t write_more(int file, const void *bytes, size_t size, int flags)
{
    (void)flags;
    return NEXT(write)(file, bytes, size);
}

static ssize_t send_more(int file, const void *bytes, size_t size, int flags)
{
    return NEXT(send)(file, bytes, size, flags & ~MSG_FASTOPEN);
}

static ssize_t receive_more(int file, const void *bytes, size_t size, int flags)
{
    return NEXT(recv)(file, (void *)bytes, size, flags);
}

static bool waits_for_all(int flags)
{
    return (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
}

EXPORTED ssize_t write(int file, const void *bytes, size_t size)
{
    RETURN_TRANSFERRED(SENDING, NEXT(write)(file, bytes, size), true, ONE_PART(bytes, size), 1,
                       write_more, 0);
}

EXPORTED ssize_t writev(int file, const struct iovec *parts, int count)
{
    RETURN_TRANSFERRED(SENDING, NEXT(writev)(file, parts, count), true, parts, (size_t)count,
                       write_more, 0);
}

EXPORTED ssize_t send(int file, const void *bytes, size_t size, int flags)
{
    RETURN_TRANSFERRED(SENDING, NEXT(send)(file, bytes, size, flags), true, ONE_PART(bytes, size),
                       1, send_more, flags);
}

EXPORTED ssize_t sendto(int file, const void *bytes, size_t size, int flags,
                        __CONST_SOCKADDR_ARG peer, socklen_t peer_size)
{
    RETURN_TRANSFERRED(SENDING, NEXT(sendto)(file, bytes, size, flags, peer, peer_size), true,
                       ONE_PART(bytes, size), 1, send_more, flags);
}

EXPORTED ssize_t sendmsg(int file, const struct msghdr *message, int flags)
{
    RETURN_TRANSFERRED(SENDING, NEXT(sendmsg)(file, message, flags), true, message->msg_iov,
                       message->msg_iovlen, send_more, flags);
}

EXPORTED int sendmmsg(int file, struct mmsghdr *messages, unsigned count, int flags)
{
    RETURN_FIRST(SENDING, NEXT(sendmmsg)(file, messages, count, flags));
}

EXPORTED ssize_t read(int file, void *bytes, size_t size)
{
    RETURN_FIRST(RECEIVING, NEXT(read)(file, bytes, size));
}

EXPORTED ssize_t readv(int file, const struct iovec *parts, int count)
{
    RETURN_FIRST(RECEIVING, NEXT(readv)(file, parts, count));
}

EXPORTED ssize_t recv(int file, void *bytes, size_t size, int flags)
{
    RETURN_TRANSFERRED(RECEIVING, NEXT(recv)(file, bytes, size, flags), waits_for_all(flags),
                       ONE_PART(bytes, size), 1, receive_more, flags);
}

EXPORTED ssize_t recvfrom(int file, void *bytes, size_t size, int flags, __SOCKADDR_ARG peer,
                          socklen_t *peer_size)
{
    RETURN_TRANSFERRED(RECEIVING, NEXT(recvfrom)(file, bytes, size, flags, peer, peer_size),
                       waits_for_all(flags), ONE_PART(bytes, size), 1, receive_more, flags);
}

/* Reading on would lose the next control message. */
EXPORTED ssize_t recvmsg(int file, struct msghdr *message, int flags)
{
    RETURN_TRANSFERRED(RECEIVING, NEXT(recvmsg)(file, message, flags),
                       waits_for_all(flags) && !message->msg_control, message->msg_iov,
                       message->msg_iovlen, receive_more, flags);
}

EXPORTED int recvmmsg(int file, struct mmsghdr *messages, unsigned count, int flags,
                      struct timespec *length)
{
    RETURN_FIRST(RECEIVING, NEXT(recvmmsg)(file, messages, count, flags, length));
}

EXPORTED int accept(int file, __SOCKADDR_ARG peer, socklen_t *peer_size)
{
    RETURN_FIRST(RECEIVING, NEXT(accept)(file, peer, peer_size));
}

EXPORTED int accept4(int file, __SOCKADDR_ARG peer, socklen_t *peer_size, int flags)
{
    RETURN_FIRST(RECEIVING, NEXT(accept4)(file, peer, peer_size, flags));
}

EXPORTED int connect(int file, __CONST_SOCKADDR_ARG peer, socklen_t peer_size)
{
    RETURN_FIRST(CONNECTING, NEXT(connect)(file, peer, peer_size));
}

static size_t checked(size_t size, size_t room)
{
    if (size > room)
        __chk_fail();
    return size;
}

EXPORTED ssize_t __read_chk(int file, void *bytes, size_t size, size_t room)
{
    return read(file, bytes, checked(size, room));
}

EXPORTED ssize_t __recv_chk(int file, void *bytes, size_t size, size_t room, int flags)
{
    return recv(file, bytes, checked(size, room), flags);
}

EXPORTED ssize_t __recvfrom_chk(int file, void *bytes, size_t size, size_t room, int flags,
                                __SOCKADDR_ARG peer, socklen_t *peer_size)
{
    return recvfrom(file, bytes, checked(size, room), flags, peer, peer_size);
}
