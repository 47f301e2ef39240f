/* Makes every kind of wait at once, each in a process of its own, under a rain of one signal.
 *     every_wait SIGNAL unnoticed|ignored|blocked|handled [threads]
 * A handled signal must end each wait with EINTR. With any other, each must last as long as it
 * would have: the rain does not stop, so a time-out that started over would never end. */
#include "targets/target.h"
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <threads.h>

enum { MS = 200, PATIENCE_S = 20, MANY_BYTES = 4 << 20 };

static const struct timespec length = {0, MS * 1000000};
static struct timespec counted_down = {0, MS * 1000000};
static struct timeval short_length = {0, MS * 1000};
static sigset_t mask, unused_signal;
static struct epoll_event event;
static int epoll, sockets[2], word, semaphores;
static sem_t semaphore;
static char bytes[MANY_BYTES];

static const struct timespec *deadline(clockid_t clock)
{
    static struct timespec end;

    clock_gettime(clock, &end);
    end.tv_sec += (end.tv_nsec + length.tv_nsec) / 1000000000;
    end.tv_nsec = (end.tv_nsec + length.tv_nsec) % 1000000000;
    return &end;
}

static int timed_socket(void)
{
    CHECK(setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &short_length, sizeof short_length) == 0);
    return sockets[0];
}

/* A socket whose peer takes its time to send all of the bytes, or to receive them. */
static int slow_socket(bool peer_sends)
{
    if (checked_fork() == 0) {
        close(sockets[0]);
        if (peer_sends)
            send(sockets[1], bytes, 1, 0);
        usleep(MS * 1000);
        _exit((peer_sends ? send(sockets[1], bytes, MANY_BYTES - 1, 0)
                          : recv(sockets[1], bytes, MANY_BYTES, MSG_WAITALL)) < 0);
    }
    return sockets[0];
}

static volatile sig_atomic_t handled;

static void count_signal(int number)
{
    handled += number != SIGALRM;
}

/* For a wait with no time-out. */
static void set_alarm(void)
{
    handle_signal(SIGALRM, count_signal, 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = short_length}, NULL) == 0);
}

#define HALVES ((struct iovec[]){{bytes, MANY_BYTES / 2}, {bytes, MANY_BYTES / 2}})
#define FAILS(call, error) ((call) == -1 && errno == (error))

/* Each is true of a wait that ran its course. */
// clang-format off
#define WAITS(X)                                                                                   \
    X(sleep(1) == 0)                                                                               \
    X(usleep(MS * 1000) == 0)                                                                      \
    X(nanosleep(&counted_down, &counted_down) == 0 && counted_down.tv_nsec == length.tv_nsec)      \
    X(clock_nanosleep(CLOCK_BOOTTIME, 0, &length, NULL) == 0)                                      \
    X(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, deadline(CLOCK_REALTIME), NULL) == 0)         \
    X(thrd_sleep(&length, NULL) == 0)                                                              \
    X(poll(NULL, 0, MS) == 0 && errno == 0)                                                        \
    X(ppoll(NULL, 0, &length, &mask) == 0)                                                         \
    X(select(0, NULL, NULL, NULL, &short_length) == 0)                                             \
    X(pselect(0, NULL, NULL, NULL, &length, &mask) == 0)                                           \
    X(epoll_wait(epoll, &event, 1, MS) == 0)                                                       \
    X(epoll_pwait(epoll, &event, 1, MS, &mask) == 0)                                               \
    X(FAILS(sigtimedwait(&unused_signal, NULL, &length), EAGAIN))                                  \
    X((set_alarm(), FAILS(pause(), EINTR)))                                                        \
    X((set_alarm(), FAILS(sigsuspend(&mask), EINTR)))                                              \
    X(FAILS(sem_timedwait(&semaphore, deadline(CLOCK_REALTIME)), ETIMEDOUT))                       \
    X(FAILS(sem_clockwait(&semaphore, CLOCK_MONOTONIC, deadline(CLOCK_MONOTONIC)), ETIMEDOUT))     \
    X(FAILS(semtimedop(semaphores, &(struct sembuf){0, -1, 0}, 1, &length), EAGAIN))               \
    X(FAILS(read(timed_socket(), bytes, 1), EAGAIN))                                               \
    X(FAILS(recv(timed_socket(), bytes, 1, 0), EAGAIN))                                            \
    X(recv(slow_socket(true), bytes, MANY_BYTES, MSG_WAITALL) == MANY_BYTES)                       \
    X(write(slow_socket(false), bytes, MANY_BYTES) == MANY_BYTES)                                  \
    X(writev(slow_socket(false), HALVES, 2) == MANY_BYTES)                                         \
    X(FAILS(syscall(SYS_read, timed_socket(), bytes, 1), EAGAIN))                                  \
    X(syscall(SYS_write, slow_socket(false), bytes, MANY_BYTES) == MANY_BYTES)                     \
    X(send(slow_socket(false), bytes, MANY_BYTES, MSG_NOSIGNAL) == MANY_BYTES)                     \
    X(syscall(SYS_nanosleep, &counted_down, &counted_down) == 0)                                   \
    X(syscall(SYS_ppoll, NULL, 0, &counted_down, &mask, 8) == 0)                                   \
    X(syscall(SYS_epoll_pwait, epoll, &event, 1, MS, NULL, 8) == 0)                                \
    X(FAILS(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &length), ETIMEDOUT))
// clang-format on

#define AS_TEXT(wait) #wait,
static const char *const waits[] = {WAITS(AS_TEXT)};

static bool runs_its_course(int index)
{
#define IF_CHOSEN(wait)                                                                            \
    if (index-- == 0)                                                                              \
        return wait;
    WAITS(IF_CHOSEN)
    abort();
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void start_deaf_thread(void)
{
    sigset_t all, old;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    start_threads(&thread, 1, 0, idle);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static bool behaves(int index, bool is_handled)
{
    CHECK((epoll = epoll_create1(0)) >= 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    const double start = read_clock(CLOCK_MONOTONIC);
    errno = handled = 0;
    const bool is_complete = runs_its_course(index);
    const double seconds = read_clock(CLOCK_MONOTONIC) - start;

    /* A signal or two may come just before the wait, or just after. */
    return is_handled ? !is_complete || handled <= 3 : is_complete && seconds >= MS * 0.95e-3;
}

int main(int count, char **words)
{
    const int number = atoi(words[1]);
    const bool is_handled = strcmp(words[2], "handled") == 0;
    pid_t children[COUNT(waits)];
    int left = COUNT(waits), failures = 0;

    if (is_handled)
        handle_signal(number, count_signal, 0);
    if (strcmp(words[2], "ignored") == 0)
        signal(number, SIG_IGN);
    if (strcmp(words[2], "blocked") == 0)
        sigaddset(&mask, number);
    sigaddset(&unused_signal, SIGRTMIN + 5);
    CHECK(sigprocmask(SIG_BLOCK, &mask, NULL) == 0 && sem_init(&semaphore, 0, 0) == 0);
    CHECK((semaphores = semget(IPC_PRIVATE, 1, 0600)) >= 0);

    for (int i = 0; i < COUNT(waits); i++) {
        if ((children[i] = checked_fork()) == 0) {
            if (count > 3)
                start_deaf_thread();
            _exit(!behaves(i, is_handled));
        }
    }
    for (const double end = read_clock(CLOCK_MONOTONIC) + PATIENCE_S; left > 0; usleep(20000)) {
        for (int i = 0, status; i < COUNT(waits); i++) {
            if (children[i] && waitpid(children[i], &status, WNOHANG) == children[i]) {
                children[i] = 0, left--;
                failures += status != 0;
                if (status != 0)
                    printf("status %#x: %s\n", status, waits[i]);
            } else if (children[i]) {
                kill(children[i], read_clock(CLOCK_MONOTONIC) < end ? number : SIGKILL);
            }
        }
    }
    semctl(semaphores, 0, IPC_RMID);
    return failures ? 1 : ok();
}
