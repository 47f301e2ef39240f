#include "signal/record/file/keeper.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "format/chunk.h"
#include "format/encoder.h"
#include "signal/base/descriptor.h"
#include "signal/base/sys.h"
#include "signal/record/title.h"

#define KEEPER_NAME "sampler-keeper"

enum { PATIENCE_US = 250000 };

struct request {
    uint64_t period;
    uint8_t chunk[CHUNK_BOUND(ENCODER_MAX_OUTPUT)];
};

static void answer(int socket, int error)
{
    sys(sendto, socket, &error, sizeof error, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* What a slow keeper has been sent is still written, so no answer is no error. Processes that share
 * a socket may get each other's answers, but a disk is full for all of them alike. */
static int await_answer(int socket)
{
    int error = 0;
    const long size = sys(recvfrom, socket, &error, sizeof error, 0);

    return size == 0 || size == -ECONNRESET ? EPIPE : error;
}

/* Holds nothing of the program's open, and is not taken for it by a terminal or by `pkill`. */
static void leave_program(int socket)
{
    descriptor_close_all_but(socket);
    sys(setsid);
    sys(chdir, "/");
    sys(prctl, PR_SET_NAME, KEEPER_NAME);
    title_replace(KEEPER_NAME);
}

static void serve(int socket, keeper_duty *duty)
{
    struct request *request = sys_allocate(sizeof *request);
    const long start = offsetof(struct request, chunk);

    leave_program(socket);
    for (int error = 0; request;) {
        answer(socket, error);
        const long size = sys(recvfrom, socket, request, sizeof *request, 0);
        if (size < start && size != -ECONNRESET)
            return;
        if (size >= start)
            error = duty(request->period, (struct bytes){request->chunk, (size_t)(size - start)});
    }
}

/* After unshare(CLONE_NEWPID), the keeper would be the first process of the new namespace. */
static bool children_share_pid_namespace(void)
{
    struct stat own = {0}, childrens = {0};

    sys(newfstatat, AT_FDCWD, "/proc/thread-self/ns/pid", &own, 0);
    sys(newfstatat, AT_FDCWD, "/proc/thread-self/ns/pid_for_children", &childrens, 0);
    return own.st_ino == childrens.st_ino;
}

long keeper_start(keeper_duty *duty)
{
    const struct timeval patience = {.tv_usec = PATIENCE_US};
    int ends[2] = {-1, -1};

    if (!children_share_pid_namespace())
        return -EINVAL;
    long result = sys(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
    if (result < 0)
        return result;
    sys(setsockopt, ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    /* A fork with no signal at its end, which the program's wait() does not see. */
    if ((result = sys(clone, 0)) == 0) {
        serve(ends[1], duty);
        sys(exit_group, 0);
    }
    sys(close, ends[1]);
    if (result > 0)
        result = -await_answer(ends[0]);
    if (result < 0)
        sys(close, ends[0]);
    return result < 0 ? result : ends[0];
}

int keeper_send(int socket, uint64_t period, struct bytes chunk)
{
    struct iovec parts[] = {{&period, sizeof period}, {(void *)chunk.data, chunk.size}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    const long sent = sys(sendmsg, socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);

    return sent < 0 ? (int)-sent : await_answer(socket);
}
