#include "lifecycle/control.h"

#include "lifecycle/environment.h"
#include "lifecycle/handlers.h"
#include "lifecycle/identity.h"
#include "lifecycle/run.h"
#include "lifecycle/threads.h"
#include "lifecycle/wall/observer.h"
#include "lifecycle/wrappers.h"
#include "signal/base/fork.h"
#include "signal/base/libc.h"
#include "signal/base/message.h"
#include "signal/base/seccomp.h"
#include "signal/program/ending.h"
#include "signal/record/drain.h"
#include "signal/record/event_store.h"
#include "signal/record/file/output.h"
#include "signal/sample/events.h"
#include "signal/sample/sampling.h"
#include "signal/state/notes.h"
#include "signal/unwind/rules/rule_lookup.h"

/* Held, with signals blocked, through a start or a stop. */
static struct lock lock;

/* SAMPLER_START=manual, which sampler_start may follow. */
static bool awaits_start;

static void complain(const char *name, const char *value, const char *problem, const char *instead)
{
    message(name, "=\"", value, "\" ", problem, "; ", instead);
}

static void report_no_file(int error)
{
    message("cannot write ", output_path(), " (SAMPLER_OUTPUT): ", message_for_error(error),
            "; not profiling");
}

/* `loading_ns` is the CPU time that the run had used in this process before. */
static void begin_image(enum session_state state, uint64_t loading_ns, uint64_t forked_ns)
{
    struct process_record process = identity_of_process();
    const bool is_sampled = state == SESSION_RUNNING && session->begins_at == 0;

    process.mode = session->mode;
    process.interval_ns = session->interval_ns;
    process.heap_period = sampler_events.heap_period();
    process.records_locks = sampler_events.records_locks();
    process.forked_ns = forked_ns;
    process.cpu_at_start_ns = is_sampled ? loading_ns : 0;
    drain_begin_image(&process);
    drain_count_cpu(is_sampled);
    /* From here on the file is a profile, and shows whose it is. */
    if (session_leads_run())
        drain_flush(NULL);
    if (!session->toggle_signal) /* whose state the descriptor carries across exec */
        output_give_back_scarce_number();
    sampling_start(state);
}

static void begin_session(struct settings settings, uint64_t loading_ns)
{
    const int old_toggle = session->toggle_signal;

    seccomp_trust(settings.safe_filters);
    session_configure(&settings, run_leader(), sys_time(CLOCK_REALTIME) - run_start_ns());
    wrappers_begin(&settings);
    if (old_toggle)
        handlers_take_over(old_toggle);
    if (session->toggle_signal)
        handlers_take_over(session->toggle_signal);
    awaits_start = settings.starts_paused;
    const bool is_over = session_is_overdue(sys_time(CLOCK_MONOTONIC)) && session_end_duration();
    begin_image(awaits_start || is_over ? SESSION_PAUSED : SESSION_RUNNING, loading_ns, 0);
    observer_start();
}

static struct settings as_last_toggled(struct settings settings)
{
    const enum held_file_mark mark =
        settings.toggle_signal ? held_file_mark_of(held_file_number()) : MARK_NONE;

    if (mark == MARK_TOGGLED_ON || mark == MARK_TOGGLED_OFF) {
        settings.starts_paused = mark == MARK_TOGGLED_OFF;
        settings.delay_ns = 0;
    }
    return settings;
}

void control_start_preloaded(void)
{
    const uint64_t mask = sys_block_signals();
    const uint64_t launcher_ns = run_launcher_cpu_ns();
    const bool inherited = run_is_inherited();
    const struct settings settings = settings_read(environment_get, inherited ? NULL : complain);

    environment_anchor_preload();
    if (!drain_allocate()) {
        message("no memory for the sample buffer (see RLIMIT_AS); not profiling");
    } else {
        const int error = inherited ? run_join(&settings) : run_begin(&settings, true);
        if (!error)
            begin_session(as_last_toggled(settings),
                          sys_time(CLOCK_PROCESS_CPUTIME_ID) - launcher_ns);
        else if (error != ECANCELED)
            report_no_file(error);
    }
    sys_restore_signals(mask);
}

static int stop(enum ending how)
{
    if (session->state == SESSION_OFF)
        return EINVAL;
    observer_stop();
    sampling_stop();
    const int error = drain_flush(&(struct end_record){.how = how});
    drain_close();
    event_store_free_all_blocks(); /* from now on, their frees would be missed */
    return error;
}

static int start(const char *path)
{
    if (session->state == SESSION_PAUSED && awaits_start && !path) {
        awaits_start = false;
        sampling_resume();
        return 0;
    }
    if (session->state == SESSION_PAUSED && awaits_start)
        stop(ENDED_BY_STOP);
    if (session->state != SESSION_OFF)
        return EALREADY;
    if (!drain_allocate())
        return ENOMEM;

    struct settings settings = settings_read(environment_get, complain);
    settings.output = path ? path : settings.output;
    settings.starts_paused = false;
    settings.delay_ns = 0;
    const int error = run_begin(&settings, false);
    if (!error)
        begin_session(settings, 0);
    return error;
}

int control_start(const char *path)
{
    if (session->is_detached)
        return EPERM;
    if (!threads_adopt_caller())
        return ENOMEM;
    const uint64_t mask = lock_take_unsignalled(&lock);
    const int error = start(path);
    lock_release_and_restore(&lock, mask);
    return error;
}

int control_stop(void)
{
    const uint64_t mask = lock_take_unsignalled(&lock);
    const int error = stop(ENDED_BY_STOP);

    lock_release_and_restore(&lock, mask);
    return error;
}

enum session_state control_detach(void)
{
    const uint64_t mask = lock_take_unsignalled(&lock);
    const enum session_state state = session->state;

    note_raise(NOTE_DETACHED);
    ending_announce(ENDED_BY_LEAVING, 0);
    stop(ENDED_BY_LEAVING);
    lock_release_and_restore(&lock, mask);
    return state;
}

void control_reattach(enum session_state state)
{
    const uint64_t mask = lock_take_unsignalled(&lock);

    if (state != SESSION_OFF)
        begin_image(state, 0, 0);
    observer_start();
    lock_release_and_restore(&lock, mask);
}

/* Signals are not left blocked meanwhile, or the kernel's work in fork would be charged to us. Nor
 * are they between tries: the other thread that is forking may be waiting for this one in a
 * handler. */
void control_before_fork(void)
{
    for (;; sys_sleep(50 * NS_PER_US)) {
        const uint64_t mask = sys_block_signals();
        const bool is_locked = rule_lookup_try_lock();
        sys_restore_signals(mask);
        if (is_locked)
            return;
    }
}

void control_after_fork_in_parent(void)
{
    const uint64_t mask = sys_block_signals();

    rule_lookup_unlock();
    sys_restore_signals(mask);
}

void control_after_fork_in_child(void)
{
    const uint64_t mask = sys_block_signals();
    const enum session_state state = session_claim();

    lock_release(&lock);
    fork_reset_all();
    const int error = state == SESSION_OFF ? 0 : run_after_fork();
    if (error)
        report_no_file(error);
    else if (state != SESSION_OFF)
        begin_image(state, sys_time(CLOCK_PROCESS_CPUTIME_ID), sys_time(CLOCK_REALTIME));
    sys_restore_signals(mask);
}
