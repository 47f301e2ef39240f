/* Denies itself perf_event_open with a seccomp filter, as container runtimes do, and re-executes.
 * The new image runs normally and is still profiled. */
#include "parts/perf_filter.h"
#include "target.h"

BURN void burn_without_perf_events(void)
{
    spin(0.25);
}

static void *worker(void *unused)
{
    burn_without_perf_events();
    return unused;
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        CHECK(filter_perf_events(SECCOMP_RET_ERRNO | EPERM));
        CHECK(execl(SELF, argv[0], "filtered", (char *)NULL) == 0);
    }
    CHECK(syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0) == -1 && errno == EPERM);
    run_threads(2, worker);
    return ok();
}
