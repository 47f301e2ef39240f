/* Whether this process is being sampled, and how. Signal-safe. */
#ifndef SIGNAL_SESSION_H
#define SIGNAL_SESSION_H

#include <stdatomic.h>
#include <sys/types.h>

#include "format/records.h"

enum session_state { SESSION_OFF, SESSION_PAUSED, SESSION_RUNNING };

/* All that is not atomic is set before sampling starts. */
struct session {
    _Atomic enum session_state state;
    _Atomic uint64_t begins_at; /* on CLOCK_MONOTONIC; until then, ticks take no sample */
    atomic_int changes;         /* a futex, for the observer to sleep on */
    enum profile_mode mode;
    uint64_t interval_ns;
    uint64_t tick_ns; /* the scheduler's */
    pid_t pid;
    int toggle_signal; /* or 0 */
    bool leads_run;    /* this is the run's first process, which speaks for all */
};

extern struct session session;

/* False in a child of vfork or of a raw clone, which must leave our state alone. */
bool session_is_ours(void);

/* Either may be repeated, and either ends SAMPLER_START's delay. */
void session_pause(void);
void session_resume(void);

void session_toggle(void);
void session_announce_change(void);

/* Turns the session off, leaving what is queued to the caller, who has signals blocked. */
void session_halt(void);

/* Writes out every sample taken so far. Returns 0 or an error number. */
int session_flush(void);

/* The same, with the news that the process is about to end. If it lives on, sampling does too. */
void session_announce_end(enum ending how, int code);

#endif
