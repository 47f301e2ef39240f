#include "signal/sample/sampling.h"

#include "signal/clock/clocks.h"
#include "signal/clock/itimer.h"
#include "signal/clock/wall.h"
#include "signal/program/sigprof.h"
#include "signal/record/drain.h"
#include "signal/record/file/held_file.h"
#include "signal/sample/handler.h"
#include "signal/state/notes.h"

void sampling_restart(struct thread *thread)
{
    if (!program_sigprof_has_stepped_aside(thread))
        clocks_start(thread);
}

static void start_clocks(enum session_state state)
{
    session_set_state(state);
    itimer_arm();
    FOR_EACH_THREAD (thread)
        sampling_restart(thread);
}

static void stop_clocks(enum session_state state)
{
    session_set_state(state);
    handler_await_all();
    itimer_disarm();
    FOR_EACH_THREAD (thread)
        clocks_stop(thread);
}

void sampling_start(enum session_state state)
{
    handler_init(sampling_end_duration);
    wall_init(drain_queue);
    lock_take(&threads_lock);
    start_clocks(state);
    lock_release(&threads_lock);
}

void sampling_stop(void)
{
    lock_take(&threads_lock);
    stop_clocks(SESSION_OFF);
    lock_release(&threads_lock);
}

static void move_to(void *wanted)
{
    const enum session_state state = *(enum session_state *)wanted;

    lock_take(&threads_lock);
    if (session->state == SESSION_RUNNING && (state == SESSION_PAUSED || session->begins_at != 0)) {
        stop_clocks(SESSION_PAUSED);
        drain_flush(NULL);
        drain_count_cpu(false);
    }
    session_end_delay();
    if (session->state == SESSION_PAUSED && state == SESSION_RUNNING) {
        drain_count_cpu(true);
        start_clocks(state);
        session_announce_change();
    }
    lock_release(&threads_lock);
}

void sampling_pause(void)
{
    session_run_job(move_to, &(enum session_state){SESSION_PAUSED});
}

void sampling_resume(void)
{
    session_run_job(move_to, &(enum session_state){SESSION_RUNNING});
}

void sampling_end_duration(void)
{
    if (!session_end_duration())
        return;
    note_raise(NOTE_DURATION_OVER);
    sampling_pause();
}

void sampling_toggle(void)
{
    if (session->state == SESSION_PAUSED || session->begins_at != 0)
        sampling_resume();
    else
        sampling_pause();
    held_file_set_mark(session->state == SESSION_PAUSED ? MARK_TOGGLED_OFF : MARK_TOGGLED_ON);
}

static void flush(void *error)
{
    wall_flush();
    *(int *)error = drain_flush(NULL);
}

int sampling_flush(void)
{
    int error = EINVAL;

    session_run_job(flush, &error);
    return error;
}
