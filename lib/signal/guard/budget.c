#include "signal/guard/budget.h"

#include <sys/param.h>

#include "signal/base/fork.h"
#include "signal/clock/hrtimer.h"
#include "signal/clock/pacing.h"
#include "signal/state/notes.h"

/* What may be spent, as one part in this many: of elapsed time and of CPU time, or only of CPU time
 * if the tick would give a wrong split. */
enum { SHARE_OF_ELAPSED = 70, SHARE_OF_CPU = 25, SHARE_IN_STEP = 4 };

/* A rest earns far less, so that a thread that can never keep up pays little for trying. */
enum { REST_DISCOUNT = 32, MAX_DOUBLINGS = 3, RESTS_WORTH_A_NOTE = 5 };

#define FIRST_REST_NS (16 * NS_PER_MS)
#define FIRST_CREDIT_NS (200 * NS_PER_US)
#define MAX_CREDIT_NS (2 * NS_PER_MS)

static SIGNAL_SAFE_TLS struct budget {
    uint64_t credit_ns;
    uint64_t earned_at, earned_at_cpu; /* 0 until the thread first begins */
    uint64_t rests_until;              /* on its CPU clock */
    unsigned rests_in_a_row;
    bool is_resting, was_in_step;
} budget;

static HOT uint64_t earnings(uint64_t elapsed, uint64_t ran)
{
    return pacing_is_in_step() ? ran / SHARE_IN_STEP
                               : MIN(elapsed / SHARE_OF_ELAPSED, ran / SHARE_OF_CPU);
}

/* The CPU time is an estimate, and may step back. */
static HOT void earn(unsigned discount)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC), cpu = hrtimer_cpu_time(now);
    const uint64_t ran = cpu - MIN(cpu, budget.earned_at_cpu);
    const uint64_t earned =
        budget.earned_at ? earnings(now - budget.earned_at, ran) / discount : FIRST_CREDIT_NS;

    budget.credit_ns = MIN(budget.credit_ns + earned, MAX_CREDIT_NS);
    budget.earned_at = now;
    budget.earned_at_cpu += ran;
}

static void start_rest(void)
{
    if (budget.earned_at_cpu > budget.rests_until + 2 * FIRST_REST_NS)
        budget.rests_in_a_row = 0;
    budget.rests_until =
        budget.earned_at_cpu + (FIRST_REST_NS << MIN(budget.rests_in_a_row, MAX_DOUBLINGS));
    budget.is_resting = true;
    budget.was_in_step = pacing_is_in_step();
    if (++budget.rests_in_a_row == RESTS_WORTH_A_NOTE)
        note_raise(NOTE_MANY_CALLS);
}

HOT bool budget_spend(enum cost cost)
{
    earn(1);
    if (budget.credit_ns < cost * NS_PER_US) {
        start_rest();
        return false;
    }
    budget.credit_ns -= cost * NS_PER_US;
    return true;
}

HOT bool budget_may_begin(void)
{
    return !budget.is_resting || (pacing_is_in_step() && !budget.was_in_step) ||
           sys_time(CLOCK_THREAD_CPUTIME_ID) >= budget.rests_until;
}

bool budget_begin(void)
{
    if (!budget.is_resting)
        return budget_spend(COST_OF_BEGINNING);
    earn(REST_DISCOUNT);
    budget.credit_ns += COST_OF_BEGINNING * NS_PER_US;
    budget.is_resting = false;
    return true;
}

/* The child's CPU clock starts again. */
static void forget_budget(void)
{
    budget = (struct budget){0};
}

AFTER_FORK(forget_budget);
