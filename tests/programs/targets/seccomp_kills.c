/* Installs a filter that kills on perf_event_open, as systemd's do, and then starts threads, forks
 * and execs. Nothing is killed, and all of it is profiled. */
#include "parts/perf_filter.h"
#include "target.h"

BURN void burn_under_deadly_filter(void)
{
    spin(0.12);
}

static void *worker(void *unused)
{
    burn_under_deadly_filter();
    return unused;
}

int main(int argc, char **argv)
{
    if (argc == 1)
        CHECK(filter_perf_events(SECCOMP_RET_KILL_PROCESS));
    run_threads(1, worker);
    burn_under_deadly_filter();
    if (argc > 1)
        return 0;
    pid_t child = checked_fork();
    if (child == 0)
        CHECK(execl(SELF, argv[0], "filtered", (char *)NULL) == 0);
    CHECK(exited_with(wait_status(child), 0));
    return ok();
}
