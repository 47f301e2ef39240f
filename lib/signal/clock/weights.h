/* Decides how much time a sample stands for. Signal-safe; a thread's weights are its own, except
 * while its clock is stopped.
 *
 * A tick that lands on a thread is worth one tick of user or of kernel time, however briefly the
 * thread has run: only so do short threads get their fair share. A finer clock's sample is worth
 * its period. Both drift from the truth by a few percent (stolen time, signals that merge), so the
 * weights are steered towards the thread's exact CPU clock. */
#ifndef CLOCK_WEIGHTS_H
#define CLOCK_WEIGHTS_H

#include "signal/state/thread.h"

struct weight {
    uint64_t user_ns; /* either is 0 when no such sample is due */
    uint64_t kernel_ns;
};

/* The kernel's clock ids for one thread. */
enum cpu_clock { CPU_CLOCK_TICKED, CPU_CLOCK_TICKED_USER, CPU_CLOCK_EXACT };

static inline clockid_t thread_clock(pid_t tid, enum cpu_clock which)
{
    return (clockid_t)(~(unsigned)tid << 3 | 4 | which);
}

void weights_reset(struct thread *thread);

/* For a new thread, just reset. No clock sees the kernel start and end threads, so that time is
 * added up, and falls to one of them whenever it makes a sample. Returns whether it fell here. */
bool weights_charge_birth(struct thread *thread);

/* For a thread that has just been reset to run `routine`, and for one that is ending. What it is
 * then owed, or owes, goes to the next threads with the same routine. */
void weights_join_family(struct thread *thread, uintptr_t routine);
void weights_bequeath(struct thread *thread);

/* Beside a perf clock, the tick is left with the kernel's time, less that of the perf signals: a
 * perf period runs on through its own signal. */
enum tick_duty { TICK_COUNTS_ALL, TICK_COUNTS_KERNEL, TICK_WAS_COUNTED };

/* While the governor spaces samples out, time is held back until it is enough for one. */
struct weight weights_of_tick(struct thread *thread, enum tick_duty duty);
struct weight weights_of_periods(struct thread *thread, struct weight due);

/* Another clock has accounted for the time of the ticks so far. */
void weights_skip_ticks(struct thread *thread);

/* The thread's CPU time since the reset. */
uint64_t weights_used_ns(const struct thread *thread);

/* The final weight of a sample worth `ns`. */
uint64_t weights_settle(struct thread *thread, uint64_t ns);

/* Compares with the exact clock if that is due, which is about 30 times a second, and says so. */
bool weights_review(struct thread *thread, uint64_t now);

#endif
