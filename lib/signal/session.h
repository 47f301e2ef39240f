/* Whether this process is being sampled, and how. Signal-safe. */
#ifndef SIGNAL_SESSION_H
#define SIGNAL_SESSION_H

#include <stdatomic.h>
#include <sys/types.h>

#include "format/records.h"

enum session_state { SESSION_OFF, SESSION_PAUSED, SESSION_RUNNING };

/* All but `state` and `begins_at` is set before sampling starts. */
struct session {
    _Atomic enum session_state state;
    _Atomic uint64_t begins_at; /* on CLOCK_MONOTONIC; until then, ticks take no sample */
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

/* These do nothing unless the session is in the state that they leave. */
void session_pause(void);
void session_resume(void);

void session_toggle(void);

/* Turns the session off, leaving what is queued to the caller, who has signals blocked. */
void session_halt(void);

/* Writes out every sample taken so far. Returns 0 or an error number. */
int session_flush(void);

/* The same, with the news that the process is about to end. If it lives on, sampling does too. */
void session_announce_end(enum ending how, int code);

#endif
