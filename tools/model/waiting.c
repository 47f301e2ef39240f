#include "model/waiting.h"

#include <sys/param.h>

#include "base/pattern.h"
#include "model/own_code.h"

/* As parts of a thread's time. */
static const double MOST_RUNNING_WHEN_IDLE = 0.02, LEAST_BUSY_PART = 0.5;
static const double LEAST_IDLE_PART = 0.9;

enum purpose {
    HELD_UP,  /* by a lock, a disk or a peer */
    SLEEPS,   /* which is housekeeping beside a busy thread, and otherwise may be the answer */
    FOR_WORK, /* or for other threads to do it */
    PURPOSES,
};

/* The outermost library function that matches decides: Thread.sleep ends in a condition's wait. */
static const char *const purpose_patterns[PURPOSES] = {
    [HELD_UP] = "(mutex|rwlock)_[a-z]*lock|[.:](lock|lockInterruptibly|acquire)$|"
                "[Mm]onitor(_locking|enter|::[Ee]nter)",
    [SLEEPS] = "sleep|(^|_)p?(poll|select)$",
    [FOR_WORK] = "cond_[a-z]*wait|sem_[a-z]*wait|epoll_|accept|sig[a-z]*wait|sigsuspend|pause$|"
                 "join|[.:_](wait|await|take|[Pp]ark)|mp[ms]c::|^runtime\\.futex",
};

static bool is_marker(const struct profile *profile, uint32_t frame)
{
    return function_of(profile, frame)->kind == FUNCTION_MARKER;
}

/* Where the library frames at the inner end of a stack give way to own code, or else their end. */
static size_t first_own(const struct profile *profile, const id_array *frames,
                        const bool *libraries)
{
    size_t at = 0;

    while (at < frames->count && (is_marker(profile, frames->items[at]) ||
                                  libraries[profile->frames.items[frames->items[at]].function]))
        at++;
    return at;
}

/* The outermost frame with a name inside `end`, or 0. */
static uint32_t named_inside(const struct profile *profile, const id_array *frames, size_t end)
{
    while (end-- > 0) {
        const uint8_t kind = function_of(profile, frames->items[end])->kind;
        if (kind != FUNCTION_UNNAMED && kind != FUNCTION_MARKER)
            return frames->items[end];
    }
    return 0;
}

/* A thread that is only runnable has made no call: it stands wherever it was preempted. */
static bool is_blocked(const struct profile *profile, uint32_t stack)
{
    const uint8_t flags = profile->stacks.items[stack].flags;

    return flags & SAMPLE_OFF_CPU && !(flags & (SAMPLE_RUNNABLE | SAMPLE_STOPPED));
}

uint32_t waiting_call(const struct profile *profile, uint32_t stack, const bool *libraries)
{
    id_array frames = {0};

    if (is_blocked(profile, stack))
        profile_frames(profile, stack, &frames);
    const size_t own = first_own(profile, &frames, libraries);
    const uint32_t call = own < frames.count ? named_inside(profile, &frames, own) : 0;

    array_free(&frames);
    return call ? call : code_leaf_of(profile, stack);
}

/* The frame to end at. With no own code or script above, it is the way into the last binary. */
static uint32_t native_entry(const struct profile *profile, const id_array *frames,
                             const bool *libraries)
{
    const size_t own = first_own(profile, frames, libraries);
    size_t end = 1;

    while (end < own && function_of(profile, frames->items[end])->kind != FUNCTION_GENERATED)
        end++;
    if (end < frames->count)
        return named_inside(profile, frames, end);
    for (end = 1; end < frames->count; end++) {
        if (function_of(profile, frames->items[end])->binary !=
            function_of(profile, frames->items[1])->binary)
            return is_marker(profile, frames->items[end]) ? 0 : named_inside(profile, frames, end);
    }
    return 0;
}

/* The stack with its state straight under the frame `entry`. */
static uint32_t ended_at(struct profile *profile, uint32_t stack, uint32_t entry)
{
    const uint32_t state = profile->stacks.items[stack].location;

    for (; stack; stack = profile->stacks.items[stack].caller) {
        uint32_t frame = leaf_of(profile, stack);
        while (frame && frame != entry)
            frame = profile->frames.items[frame].inlined_into;
        if (frame)
            break;
    }
    struct location location = profile->locations.items[profile->stacks.items[stack].location];
    location.frame = entry;
    const uint32_t call = profile_stack(profile, profile->stacks.items[stack].caller,
                                        profile_location(profile, location));
    return profile_stack(profile, call, state);
}

void waiting_drop_internals(struct profile *profile)
{
    if (profile->totals.all.waiting == 0)
        return;
    bool *libraries = library_functions(profile);
    id_array frames = {0};

    FOR_EACH (tally, &profile->tallies) {
        if (!is_blocked(profile, tally->stack) ||
            !function_is_state(function_of(profile, leaf_of(profile, tally->stack))))
            continue;
        profile_frames(profile, tally->stack, &frames);
        const uint32_t entry = native_entry(profile, &frames, libraries);
        if (entry)
            tally->stack = ended_at(profile, tally->stack, entry);
    }
    array_free(&frames);
    free(libraries);
}

struct judge {
    const struct profile *profile;
    bool *libraries;
    regex_t patterns[PURPOSES];
    id_array frames;
};

/* A runtime's own threads wait for work in ways of their own, so with no own code on a complete
 * stack, only a lock holds one up. */
static enum purpose purpose_of(struct judge *judge, uint32_t stack, bool *has_own_code)
{
    const struct profile *profile = judge->profile;
    const uint8_t flags = profile->stacks.items[stack].flags;

    profile_frames(profile, stack, &judge->frames);
    const size_t own = first_own(profile, &judge->frames, judge->libraries);
    *has_own_code = own < judge->frames.count || flags & (SAMPLE_TRUNCATED | SAMPLE_UNWALKED);
    if (flags & SAMPLE_GIL)
        return HELD_UP;
    for (size_t at = own; at-- > 0;) {
        const char *name = function_of(profile, judge->frames.items[at])->short_name;
        for (enum purpose purpose = 0; purpose < PURPOSES; purpose++) {
            if (*name != '[' && regexec(&judge->patterns[purpose], name, 0, NULL, 0) == 0)
                return purpose == SLEEPS && !*has_own_code ? FOR_WORK : purpose;
        }
    }
    return *has_own_code ? HELD_UP : FOR_WORK;
}

struct thread_time {
    double blocked[PURPOSES];
    bool is_idle;
};

/* Returns whether any thread does more than idle. */
static bool judge_threads(const struct profile *profile, struct thread_time *times)
{
    double *busiest = allocate(profile->processes.count, sizeof *busiest);
    bool is_any_active = false;

    /* On a crowded machine, a thread at work is mostly runnable. */
    FOR_EACH (thread, &profile->threads) {
        const double *blocked = times[thread - profile->threads.items].blocked;
        const double working =
            thread->amount.value - blocked[HELD_UP] - blocked[SLEEPS] - blocked[FOR_WORK];
        if (working >= LEAST_BUSY_PART * thread->amount.value)
            busiest[thread->process] = MAX(busiest[thread->process], working);
    }
    for (size_t id = 1; id < profile->threads.count; id++) {
        const struct thread *thread = &profile->threads.items[id];
        const double whole = thread->amount.value, *blocked = times[id].blocked;
        const bool is_beside_work = busiest[thread->process] >= LEAST_BUSY_PART * whole;
        times[id].is_idle =
            whole - thread->amount.waiting <= MOST_RUNNING_WHEN_IDLE * whole &&
            blocked[FOR_WORK] + (is_beside_work ? blocked[SLEEPS] : 0) >= LEAST_IDLE_PART * whole;
        is_any_active |= !times[id].is_idle;
    }
    free(busiest);
    return is_any_active;
}

static void mark_idle(struct profile *profile, struct judge *judge)
{
    struct thread_time *times = allocate(profile->threads.count, sizeof *times);

    FOR_EACH (tally, &profile->tallies) {
        const struct thread *thread = &profile->threads.items[tally->thread];
        bool has_own_code = true;
        if (!is_blocked(profile, tally->stack))
            continue;
        const enum purpose purpose = purpose_of(judge, tally->stack, &has_own_code);
        times[tally->thread].blocked[purpose] += tally->amount.value;
        /* An event loop's wait on the first thread may be the program's whole delay. */
        tally->is_idle = purpose == FOR_WORK && !has_own_code && thread->tid != 0 &&
                         thread->tid != profile->processes.items[thread->process].pid;
    }
    const bool is_any_active = judge_threads(profile, times);
    FOR_EACH (tally, &profile->tallies)
        tally->is_idle = is_any_active && tally->amount.waiting > 0 &&
                         (tally->is_idle || times[tally->thread].is_idle);
    free(times);
}

void waiting_find_idle(struct profile *profile)
{
    if (profile->metric.kind != METRIC_WALL ||
        !(profile->query.keep & (KEEP_WAITERS | KEEP_THREADS)))
        return;
    struct judge judge = {.profile = profile, .libraries = library_functions(profile)};
    size_t compiled = 0;

    while (compiled < PURPOSES &&
           pattern_compile(&judge.patterns[compiled], purpose_patterns[compiled], REG_NOSUB))
        compiled++;
    if (compiled == PURPOSES)
        mark_idle(profile, &judge);
    while (compiled > 0)
        regfree(&judge.patterns[--compiled]);
    array_free(&judge.frames);
    free(judge.libraries);
}
