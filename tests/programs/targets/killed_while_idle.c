/* Workers do a job and wait for the next, each in its own way, until SIGKILL. Their samples are in
 * the profile, although the job ends before any regular write is due. */
#include <poll.h>
#include <sys/socket.h>

#include "target.h"

static int jobs[2];

#define WORKER(name, wait)                                                                         \
    BURN void name(int done)                                                                       \
    {                                                                                              \
        spin(0.105);                                                                               \
        CHECK(write(done, "", 1) == 1);                                                            \
        CHECK((wait) && 0);                                                                        \
    }

WORKER(burn_then_pause, pause())
WORKER(burn_then_sleep, sleep(100))
WORKER(burn_then_poll, poll(NULL, 0, -1))
WORKER(burn_then_read, read(jobs[0], &(char){0}, 1))
WORKER(burn_then_receive, recv(jobs[0], &(char){0}, 1, 0))

static void await_sleep(pid_t child)
{
    char path[64], state = 'R';

    snprintf(path, sizeof path, "/proc/%d/stat", child);
    for (; state != 'S'; usleep(1000)) {
        FILE *stat = fopen(path, "r");
        CHECK(stat && fscanf(stat, "%*d (%*[^)]) %c", &state) == 1 && state != 'Z');
        fclose(stat);
    }
}

int main(void)
{
    void (*const workers[])(int) = {burn_then_pause, burn_then_sleep, burn_then_poll,
                                    burn_then_read, burn_then_receive};
    int done[2];

    CHECK(pipe(done) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, jobs) == 0);
    for (int i = 0; i < COUNT(workers); i++) {
        const pid_t child = checked_fork();
        if (child == 0)
            workers[i](done[1]);
        CHECK(read(done[0], &(char){0}, 1) == 1);
        await_sleep(child);
        CHECK(kill(child, SIGKILL) == 0 && killed_by(wait_status(child), SIGKILL));
    }
    return ok();
}
