/* Whether this process is being sampled, and how. Anyone may read it. Signal-safe. */
#ifndef STATE_SESSION_H
#define STATE_SESSION_H

#include <stdatomic.h>
#include <sys/types.h>

#include "settings/settings.h"

enum session_state { SESSION_OFF, SESSION_PAUSED, SESSION_RUNNING };

/* All that is not atomic is set before sampling starts. */
struct session {
    _Atomic enum session_state state;
    _Atomic uint64_t begins_at; /* on CLOCK_MONOTONIC; until then, ticks take no sample */
    _Atomic uint64_t ends_at;   /* likewise, when sampling is to pause; or 0 */
    atomic_int changes;         /* see session_await_change */
    atomic_bool is_detached;    /* for good: see lifecycle/confinement.h */
    enum profile_mode mode;
    bool forces_perf;
    uint64_t interval_ns;
    uint64_t tick_ns;     /* the scheduler's */
    bool ticks_come_late; /* when the thread may have gone to sleep */
    pid_t pid;
    pid_t leader;      /* the run's first process, which speaks for all */
    int toggle_signal; /* or 0 */
};

extern const struct session *const session;

/* As the library loads, and in a forked child: makes the session this process's, and turns it off.
 * Returns the state that it had. */
enum session_state session_claim(void);

/* False in a child of vfork or of a raw clone, which must leave our state alone, and once
 * the library has detached. */
bool session_is_ours(void);
void session_set_detached(bool is_detached);

static inline bool session_leads_run(void)
{
    return session->pid == session->leader;
}

/* Runs a job on our own stack, with signals blocked, if the session is on and is ours. */
void session_run_job(void (*job)(void *), void *argument);

/* The run began `age_ns` ago, and its delay counts from then. */
void session_configure(const struct settings *settings, pid_t leader, uint64_t age_ns);

/* The caller holds the threads' lock. */
void session_set_state(enum session_state state);

/* Returns whether SAMPLER_START's delay was still on. */
bool session_end_delay(void);

/* Whether SAMPLER_DURATION has run out. It is true until session_end_duration is called. */
static inline bool session_is_overdue(uint64_t now)
{
    const uint64_t ends_at = session->ends_at;

    return ends_at != 0 && now >= ends_at;
}

/* Returns true to the first caller. */
bool session_end_duration(void);

/* Sleeps for `ns`, or for ever if that is 0, unless a change is or has been announced since
 * `changes` was read. */
void session_await_change(int changes, uint64_t ns);
void session_announce_change(void);

#endif
