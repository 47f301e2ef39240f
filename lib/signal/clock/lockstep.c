#include "signal/clock/lockstep.h"

#include "signal/base/fork.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

enum {
    /* Enough for the registers that a call preserves, floating-point ones too. */
    CONTEXT_WORDS = sizeof(mcontext_t) / WORD_BYTES < 104 ? sizeof(mcontext_t) / WORD_BYTES : 104,
    STACK_WORDS = 512,
    US_PER_S = 1000000,
    ROUND_US = 500000, /* under a second, within which a timespec wraps at most once */
    LEAST_CHANGES = 12,
    MOST_LAG_US = 100000,  /* beyond this, the place holds something else for the moment */
    MOST_POINTS = 10,      /* of a cycle; with more, no share is 10 points off */
    LEAST_SPACING_US = 50, /* between those points; the tick's own jitter fills smaller gaps */
};

/* A place in the thread, and what it did in the ticks at which it kept pace. */
struct word {
    uint64_t first;
    uint32_t step_us; /* the greatest common divisor of its advances */
    uint32_t last_us;
    uint32_t worst_lag_us;
    uint16_t ticks;
    uint16_t changes;
};

static struct lock lock;
static struct {
    pid_t tid;
    uint64_t began_us, last_tick_us, longest_gap_us;
    unsigned ticks;
    size_t depth;    /* each round looks further up the stack, in bytes from its pointer */
    uintptr_t stack; /* the first address watched, or 0 */
    struct word words[CONTEXT_WORDS + STACK_WORDS];
} watch;

struct advance {
    int64_t ns;
    int64_t rounding_ns;
};

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b != 0) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* For a double between a millisecond and 2^32 seconds. The handler leaves the FPU alone. */
static bool read_seconds(uint64_t bits, struct advance *time)
{
    const int shift = 1075 - (int)(bits >> 52);
    const unsigned __int128 mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;

    if (shift < 21 || shift > 62)
        return false;
    *time = (struct advance){(int64_t)(mantissa * NS_PER_S >> shift),
                             2 + (int64_t)(2 * NS_PER_S >> shift)};
    return true;
}

/* Takes a word for seconds in a double, or else for microseconds or nanoseconds, which may be the
 * fraction in a timeval or a timespec. */
static struct advance advance_between(uint64_t first, uint64_t last)
{
    struct advance from, to;
    int64_t ns = (int64_t)(last - first);

    if (read_seconds(first, &from) && read_seconds(last, &to))
        return (struct advance){to.ns - from.ns, to.rounding_ns};
    if (ns > -US_PER_S && ns < US_PER_S)
        ns *= (int64_t)NS_PER_US;
    return (struct advance){ns < 0 ? ns + (int64_t)NS_PER_S : ns, 0};
}

static void follow(struct word *word, uint64_t value, uint64_t elapsed_us)
{
    const struct advance advance = advance_between(word->first, value);
    const uint64_t ns = (uint64_t)advance.ns + (uint64_t)advance.rounding_ns, us = ns / NS_PER_US;
    const uint64_t lag_us = us > elapsed_us ? us - elapsed_us : elapsed_us - us;
    const bool is_round = ns % NS_PER_US <= 2 * (uint64_t)advance.rounding_ns;

    if (lag_us > MOST_LAG_US)
        return;
    word->ticks++;
    if (us != word->last_us)
        word->changes++;
    word->last_us = (uint32_t)us;
    word->step_us = is_round ? (uint32_t)common_divisor(us, word->step_us) : 1;
    if (lag_us > word->worst_lag_us)
        word->worst_lag_us = (uint32_t)lag_us;
}

/* A reading of the clock keeps pace too, but in no regular steps. A count goes up in steps, but
 * falls behind or runs ahead by more than the thread has ever had to wait. */
static bool is_deadline_in_step(const struct word *word)
{
    const uint64_t ticks_per_s = (NS_PER_S + session->tick_ns / 2) / session->tick_ns;
    const uint64_t step = word->step_us * ticks_per_s; /* in millionths of a tick */
    const uint64_t points = step / common_divisor(step, US_PER_S);

    return points <= MOST_POINTS && word->step_us >= points * LEAST_SPACING_US &&
           4u * word->ticks >= 3 * watch.ticks &&
           word->worst_lag_us <= watch.longest_gap_us + word->step_us;
}

static void judge_round(void)
{
    for (size_t i = 0; i < CONTEXT_WORDS + STACK_WORDS; i++) {
        if (watch.words[i].changes >= LEAST_CHANGES && is_deadline_in_step(&watch.words[i]))
            note_raise(NOTE_IN_STEP);
    }
}

/* The part of the thread's own stack that is in use, which is safe to read. */
static struct address_range live_stack(const struct thread *thread, const ucontext_t *context)
{
    const uintptr_t pointer = *arch_register(context, REGISTER_SP) / WORD_BYTES * WORD_BYTES;

    return range_holds(thread->stack, pointer) ? (struct address_range){pointer, thread->stack.high}
                                               : (struct address_range){0};
}

/* Gives 0 for a word that is out of reach. */
static READS_ANYTHING uint64_t read_word(size_t index, const ucontext_t *context,
                                         struct address_range live)
{
    const uintptr_t address = index < CONTEXT_WORDS
                                  ? (uintptr_t)&context->uc_mcontext + index * WORD_BYTES
                                  : watch.stack + (index - CONTEXT_WORDS) * WORD_BYTES;

    return index < CONTEXT_WORDS || range_holds(live, address) ? *(volatile uint64_t *)address : 0;
}

static void begin_round(const ucontext_t *context, struct address_range live, uint64_t now_us)
{
    const size_t further = watch.depth + (size_t)STACK_WORDS * WORD_BYTES;

    watch.depth = watch.stack && further < live.high - live.low ? further : 0;
    watch.stack = live.low + watch.depth;
    watch.began_us = watch.last_tick_us = now_us;
    watch.longest_gap_us = watch.ticks = 0;
    for (size_t i = 0; i < CONTEXT_WORDS + STACK_WORDS; i++)
        watch.words[i] = (struct word){.first = read_word(i, context, live)};
}

static void go_on_with_round(const ucontext_t *context, struct address_range live, uint64_t now_us)
{
    if (now_us - watch.last_tick_us > watch.longest_gap_us)
        watch.longest_gap_us = now_us - watch.last_tick_us;
    watch.last_tick_us = now_us;
    watch.ticks++;
    for (size_t i = 0; i < CONTEXT_WORDS + STACK_WORDS; i++) {
        const uint64_t value = read_word(i, context, live);
        if (value && value != watch.words[i].first)
            follow(&watch.words[i], value, now_us - watch.began_us);
    }
}

void lockstep_watch(const struct thread *thread, const ucontext_t *context)
{
    if (!lock_try(&lock))
        return;
    const uint64_t now_us = vdso_time(CLOCK_MONOTONIC) / NS_PER_US;

    if (now_us - watch.began_us >= ROUND_US) {
        judge_round();
        watch.tid = thread->tid;
        begin_round(context, live_stack(thread, context), now_us);
    } else if (watch.tid == thread->tid) {
        go_on_with_round(context, live_stack(thread, context), now_us);
    }
    lock_release(&lock);
}

/* Another thread may have been in the middle of a tick. */
static void free_lock(void)
{
    lock.state = LOCK_FREE;
}

AFTER_FORK(free_lock);
