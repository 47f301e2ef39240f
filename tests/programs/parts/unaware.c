/* Does all that a pause could disturb, until the file "done" appears, and prints "ok" if none of it
 * was: waits that fail with EINTR, transfers that end early, and signals that must all arrive. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BYTES = 1 << 20, FIRST_PART = 300001 };

static int ends[2], drain[2];
static volatile sig_atomic_t caught;

static void require(int truth, const char *what)
{
    if (!truth) {
        perror(what);
        exit(1);
    }
}

static void *send_all(void *unused)
{
    static unsigned char bytes[BYTES];
    struct iovec parts[] = {{bytes, FIRST_PART}, {bytes + FIRST_PART, BYTES - FIRST_PART}};

    for (int i = 0; i < BYTES; i++)
        bytes[i] = (unsigned char)(i % 251);
    for (;;) {
        require(write(ends[1], bytes, BYTES) == BYTES, "write");
        require(writev(ends[1], parts, 2) == BYTES, "writev");
        require(sendmsg(ends[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, 0) == BYTES,
                "sendmsg");
    }
    return unused;
}

static void *receive_all(void *unused)
{
    static unsigned char bytes[BYTES];
    const int zeros = open("/dev/zero", O_RDONLY);

    for (;;) {
        require(recv(ends[0], bytes, BYTES, MSG_WAITALL) == BYTES, "recv");
        for (int i = 0; i < BYTES; i += 97)
            require(bytes[i] == i % 251, "the bytes");
        require(read(zeros, bytes, BYTES) == BYTES, "read");
        usleep(1000);
    }
    return unused;
}

/* A splice moves all that the pipe has, which is less than it is asked for. */
static void *splice_all(void *unused)
{
    static char bytes[BYTES];
    int tube[2];

    require(pipe(tube) == 0 && fcntl(tube[0], F_SETPIPE_SZ, BYTES) >= BYTES, "pipe");
    for (;;) {
        require(write(tube[1], bytes, BYTES) == BYTES, "write to a pipe");
        require(splice(tube[0], NULL, drain[1], NULL, 2UL * BYTES, 0) == BYTES, "splice");
        usleep(1000);
    }
    return unused;
}

static void *discard_all(void *unused)
{
    static char bytes[BYTES];

    while (read(drain[0], bytes, BYTES) > 0)
        continue;
    return unused;
}

static void count_signal(int number)
{
    (void)number;
    caught++;
}

int main(void)
{
    const int poller = epoll_create1(0);
    struct epoll_event event;
    pthread_t thread;

    alarm(100);
    signal(SIGUSR1, count_signal);
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    pthread_create(&thread, NULL, send_all, NULL);
    pthread_create(&thread, NULL, receive_all, NULL);
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, drain) == 0, "socketpair");
    pthread_create(&thread, NULL, splice_all, NULL);
    pthread_create(&thread, NULL, discard_all, NULL);
    close(creat("ready", 0644));
    while (access("done", F_OK) != 0) {
        caught = 0;
        for (int i = 0; i < 200; i++)
            raise(SIGUSR1);
        require(caught == 200, "signals");
        require(epoll_wait(poller, &event, 1, 1) == 0, "epoll_wait");
    }
    puts("ok");
}
