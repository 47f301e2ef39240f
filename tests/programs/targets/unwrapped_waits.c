/* Calls that no wrapper sees, and long ones that a pending signal would end early: in a periodic
 * loop, and after a long stretch of computing. It handles no signal, so none may be cut short. */
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include "own_call.h"
#include "target.h"

enum { BYTES = 4 << 20, WAIT_MS = 2, IO_URING_SETUP = 425, IO_URING_ENTER = 426 };

static char bytes[BYTES];
static const struct timespec wait_time = {0, WAIT_MS * 1000000L};
static int set, zeros, source, ring;
static FILE *silent;

BURN void burn_each_frame(void)
{
    spin(0.002);
}

BURN void burn_at_length(void)
{
    spin(0.04);
}

static void poll_inline(void)
{
    struct timespec left = wait_time;

    CHECK(OWN_CALL(ppoll, NULL, 0, &left) == 0);
}

static void epoll_inline(void)
{
    CHECK(OWN_CALL(epoll_pwait, set, bytes, 1, WAIT_MS) == 0);
}

static void sleep_inline(void)
{
    CHECK(OWN_CALL(nanosleep, &wait_time) == 0);
}

static void read_by_stdio(void)
{
    CHECK(fgetc(silent) == EOF && errno == EAGAIN);
    clearerr(silent);
}

/* Most containers have no io_uring, and old kernels no time-out for it. */
static void wait_on_ring(void)
{
    enum { GET_EVENTS = 1, EXTENDED_ARGUMENT = 8 };
    const uint64_t argument[3] = {0, 0, (uintptr_t)&wait_time};
    const long result = own_call(IO_URING_ENTER, ring, 0, 1, GET_EVENTS | EXTENDED_ARGUMENT,
                                 (long)argument, sizeof argument);

#ifdef __aarch64__ /* the result overwrites the ring, so the call cannot be made again: see        \
                      safety.md */
    if (result == -EINTR)
        return;
#endif
    CHECK(result == -ETIME || result == -EINVAL || ring < 0);
}

/* So briefly and so often that ticks land in the call itself. */
static void enter_ring_often(void)
{
    enum { GET_EVENTS = 1, EXTENDED_ARGUMENT = 8 };
    const uint64_t argument[3] = {0, 0, (uintptr_t) & (struct timespec){0, 20000}};

    for (int i = 0; i < 2000 && ring >= 0; i++) {
        const long result = syscall(IO_URING_ENTER, ring, 0, 1, GET_EVENTS | EXTENDED_ARGUMENT,
                                    argument, sizeof argument);
        CHECK(result == -1 && (errno == ETIME || errno == EINVAL));
    }
}

static void get_random_bytes(void)
{
    CHECK(getrandom(bytes, BYTES / 8, 0) == BYTES / 8);
}

static void read_zeros(void)
{
    CHECK(read(zeros, bytes, BYTES) == BYTES);
}

static void allocate_and_send(void)
{
    const int file = memfd_create("copy", 0);

    CHECK(fallocate(file, 0, 0, BYTES / 2) == 0);
    CHECK(sendfile(file, source, &(off_t){0}, BYTES / 2) == BYTES / 2);
    close(file);
}

static void open_files(void)
{
    const struct timeval limit = {0, WAIT_MS * 1000L};
    int sockets[2];

    set = epoll_create1(0);
    zeros = open("/dev/zero", O_RDONLY);
    source = memfd_create("source", 0);
    ring = (int)own_call(IO_URING_SETUP, 4, (long)(uint64_t[16]){0}, 0, 0, 0, 0);
    CHECK(write(source, bytes, BYTES) == BYTES);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    CHECK(setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    silent = fdopen(sockets[0], "r");
}

int main(void)
{
    static void (*const calls[])(void) = {poll_inline,   epoll_inline,     sleep_inline,
                                          read_by_stdio, wait_on_ring,     get_random_bytes,
                                          read_zeros,    allocate_and_send};
    struct timespec next;

    open_files();
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (int frame = 0; frame < 160; frame++) {
        burn_each_frame();
        calls[frame % COUNT(calls)]();
        next.tv_nsec += 8000000;
        next.tv_sec += next.tv_nsec / 1000000000;
        next.tv_nsec %= 1000000000;
        CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL) == 0);
    }
    for (int i = 0; i < COUNT(calls); i++) {
        burn_at_length();
        calls[i]();
    }
    enter_ring_often();
    return ok();
}
