/* Built with AddressSanitizer, which has signal handlers and alternate stacks of its own. It runs,
 * finds no leak of ours, and still catches a child's wild write. */
#include "target.h"

BURN void burn_under_sanitizer(void)
{
    spin(0.15);
}

static void *worker(void *unused)
{
    free(strdup("text"));
    burn_under_sanitizer();
    return unused;
}

int main(void)
{
    run_threads(2, worker);
    CHECK(setenv("SOME", "value", 1) == 0);
    pid_t child = checked_fork();
    if (child == 0) {
        close(STDERR_FILENO);
        *(volatile char *)map_pages(4096, PROT_NONE) = 1;
    }
    CHECK(exited_with(wait_status(child), 1));
    return ok();
}
