/* The calls that wait on a socket or a pipe: see cut_transfer.h. */
#include <sys/uio.h>
#include <unistd.h>

#include "interpose/cut_transfer.h"
#include "interpose/repeat.h"

/* For a call that returns with the first that comes. */
#define RETURN_FIRST(kind, call) RETURN_TRANSFERRED(file, kind, call, result)

EXPORTED ssize_t write(int file, const void *bytes, size_t size)
{
    RETURN_TRANSFERRED(file, SENDING, NEXT(write)(file, bytes, size),
                       transfer_finish(&transfer, bytes, size, 0));
}

EXPORTED ssize_t writev(int file, const struct iovec *parts, int count)
{
    RETURN_TRANSFERRED(file, SENDING, NEXT(writev)(file, parts, count),
                       transfer_finish_parts(&transfer, parts, (size_t)count, 0));
}

EXPORTED ssize_t send(int file, const void *bytes, size_t size, int flags)
{
    RETURN_TRANSFERRED(file, SENDING, NEXT(send)(file, bytes, size, flags),
                       transfer_finish(&transfer, bytes, size, flags));
}

EXPORTED ssize_t sendto(int file, const void *bytes, size_t size, int flags,
                        __CONST_SOCKADDR_ARG peer, socklen_t peer_size)
{
    RETURN_TRANSFERRED(file, SENDING, NEXT(sendto)(file, bytes, size, flags, peer, peer_size),
                       transfer_finish(&transfer, bytes, size, flags));
}

EXPORTED ssize_t sendmsg(int file, const struct msghdr *message, int flags)
{
    RETURN_TRANSFERRED(file, SENDING, NEXT(sendmsg)(file, message, flags),
                       transfer_finish_message(&transfer, message, flags));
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
    RETURN_TRANSFERRED(file, RECEIVING, NEXT(recv)(file, bytes, size, flags),
                       transfer_finish(&transfer, bytes, size, flags));
}

EXPORTED ssize_t recvfrom(int file, void *bytes, size_t size, int flags, __SOCKADDR_ARG peer,
                          socklen_t *peer_size)
{
    RETURN_TRANSFERRED(file, RECEIVING, NEXT(recvfrom)(file, bytes, size, flags, peer, peer_size),
                       transfer_finish(&transfer, bytes, size, flags));
}

EXPORTED ssize_t recvmsg(int file, struct msghdr *message, int flags)
{
    RETURN_TRANSFERRED(file, RECEIVING, NEXT(recvmsg)(file, message, flags),
                       transfer_finish_message(&transfer, message, flags));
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
