/* Works with the widest SVE registers, which make a signal frame larger than ucontext_t, in and out
 * of handlers whose frames the library has to move. No register may change. */
#include <arm_sve.h>
#include <sys/prctl.h>

#include "targets/target.h"

enum { VECTOR_BYTES = 256, ROUNDS = 20000 };

static volatile sig_atomic_t handled;

/* No system call is made while the vectors are live: one would clear them. */
FRAME void count_in_vectors(uint64_t step)
{
    svuint64_t sums = svindex_u64(0, 1);

    for (int i = 0; i < ROUNDS; i++) {
        sums = svadd_x(svptrue_b64(), sums, step);
        __asm__ volatile("" : "+w"(sums));
    }
    CHECK(!svptest_any(svptrue_b64(), svcmpne(svptrue_b64(), sums, svindex_u64(ROUNDS * step, 1))));
}

/* The frame's size depends on the width, so its unwind data is an expression over that. */
FRAME void keep_vector_on_stack(uint64_t step)
{
    svuint64_t kept = svindex_u64(step, 1);

    __asm__ volatile("" : "+w"(kept));
    count_in_vectors(step);
    CHECK(svlastb(svptrue_b64(), kept) == step + svcntd() - 1);
}

FRAME void work_in_handler(int number)
{
    count_in_vectors((uint64_t)number);
    handled++;
}

int main(void)
{
    static char stack[128 << 10];

    CHECK(prctl(PR_SVE_SET_VL, VECTOR_BYTES) >= 0 && svcntb() == VECTOR_BYTES);
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    handle_signal(SIGALRM, work_in_handler, SA_ONSTACK);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 3000}, {0, 3000}}, NULL) == 0);
    while (handled < 100)
        count_in_vectors(3);
    while (handled < 200)
        keep_vector_on_stack(5);
    return ok();
}
