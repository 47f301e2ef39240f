/* Tracks writes with page faults, as a garbage collector does: its SIGSEGV handler works on a
 * SIGSTKSZ alternate stack. Every fault reaches that handler there, and nothing overflows. */
#include "target.h"

enum { PAGE = 4096 };

static char *tracked_page;
static stack_t alternate;
static volatile sig_atomic_t faults;

BURN void burn_beside_faults(void)
{
    spin(0.35);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    CHECK(number == SIGSEGV && info->si_addr == tracked_page);
    CHECK((uintptr_t)__builtin_frame_address(0) - (uintptr_t)alternate.ss_sp < alternate.ss_size);
    spin_once();
    faults++;
    mprotect(tracked_page, PAGE, PROT_READ | PROT_WRITE);
}

int main(void)
{
    alternate.ss_size = SIGSTKSZ;
    alternate.ss_sp = guarded_stack(alternate.ss_size);
    CHECK(sigaltstack(&alternate, NULL) == 0);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
    tracked_page = map_pages(PAGE, PROT_NONE);

    int writes = 0;
    FOR_CPU (0.3) {
        CHECK(mprotect(tracked_page, PAGE, PROT_NONE) == 0);
        *(volatile char *)tracked_page = 1;
        CHECK(faults == ++writes);
    }
    burn_beside_faults();

    stack_t current;
    CHECK(sigaltstack(NULL, &current) == 0 && current.ss_sp == alternate.ss_sp);
    return ok();
}
