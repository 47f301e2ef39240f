#include "signal/clock/pacing.h"

#include "signal/base/vdso.h"
#include "signal/clock/switches.h"
#include "signal/state/session.h"

/* Of 32 wakes at random times, 14 or fewer phases come up once in ten million. */
enum { PHASES = 64, WAKES_IN_WINDOW = 32 };

/* The score rises while more than one sample in 128 finds the thread reading a clock. */
enum { SCORE_OF_READING = 128, POLLING_SCORE = 160, TOP_SCORE = 640 };

/* Calls that come closer together than this had no sleep between them that matters. */
#define LEAST_GAP_NS (200 * NS_PER_US)

static SIGNAL_SAFE_TLS struct {
    uint64_t last_wait_at;
    uint64_t phases; /* a bit for each part of the tick's period that has had a wake */
    int wakes;
    int score;
    struct switches at_wait, at_reading;
    bool wakes_in_step;
} pacing;

static void note_wake(uint64_t now)
{
    pacing.phases |= UINT64_C(1) << (now % session->tick_ns * PHASES / session->tick_ns);
    pacing.wakes++;

    const bool has_few_phases = 2 * __builtin_popcountll(pacing.phases) + 4 <= pacing.wakes;
    if (has_few_phases || pacing.wakes == WAKES_IN_WINDOW)
        pacing.wakes_in_step = has_few_phases;
    if (pacing.wakes == WAKES_IN_WINDOW) {
        pacing.phases = 0;
        pacing.wakes = 0;
    }
}

/* A preempted thread often gets its processor back on a tick, whatever its own rhythm. */
HOT void pacing_note_wait(uint64_t now)
{
    const uint64_t gap = now - pacing.last_wait_at;

    pacing.last_wait_at = now;
    if (gap >= LEAST_GAP_NS && switches_since(&pacing.at_wait).preemptions == 0)
        note_wake(now);
}

/* A CPU clock, which no tick follows, is read through the vdso too, but mostly in a system call. A
 * thread that sleeps is judged by when it wakes. */
static int score_after_reading(const ucontext_t *context)
{
    if (switches_since(&pacing.at_reading).sleeps != 0)
        return SCORE_OF_READING;
    return pacing.score + (arch_returns_from_call(context) ? -SCORE_OF_READING : SCORE_OF_READING);
}

HOT void pacing_note_sample(const ucontext_t *context)
{
    const int score = range_holds(vdso_range(), *arch_register(context, REGISTER_PC))
                          ? score_after_reading(context)
                          : pacing.score - 1;

    pacing.score = score < 0 ? 0 : score > TOP_SCORE ? TOP_SCORE : score;
}

void pacing_note_surplus(void)
{
    pacing.wakes_in_step = true;
}

HOT bool pacing_is_in_step(void)
{
    return pacing.wakes_in_step || pacing.score >= POLLING_SCORE;
}

HOT bool pacing_wakes_in_step(void)
{
    return pacing.wakes_in_step;
}
