#include "signal/session.h"

#include "signal/capture.h"
#include "signal/drain.h"
#include "signal/message.h"
#include "signal/output.h"
#include "signal/sys.h"
#include "signal/text.h"

struct session session;

bool session_is_ours(void)
{
    return sys(getpid) == session.pid;
}

void session_announce_change(void)
{
    session.changes++;
    sys(futex, &session.changes, FUTEX_WAKE_PRIVATE, 1);
}

static void stop_running(enum session_state state)
{
    session.state = state;
    capture_await_all();
    clock_stop_all();
}

void session_halt(void)
{
    lock_take(&threads_lock);
    stop_running(SESSION_OFF);
    lock_release(&threads_lock);
}

static void move_to(void *wanted)
{
    const enum session_state state = *(enum session_state *)wanted;

    lock_take(&threads_lock);
    if (session.state == SESSION_RUNNING && (state == SESSION_PAUSED || session.begins_at != 0)) {
        stop_running(SESSION_PAUSED);
        drain_flush(NULL);
        drain_count_cpu(false);
    }
    session.begins_at = 0;
    if (session.state == SESSION_PAUSED && state == SESSION_RUNNING) {
        session.state = state;
        drain_count_cpu(true);
        clock_start_all();
        session_announce_change();
    }
    lock_release(&threads_lock);
}

static void run_undisturbed(void (*job)(void *), void *argument)
{
    if (session.state == SESSION_OFF || !session_is_ours())
        return;
    const uint64_t mask = sys_block_signals();
    thread_run_on_own_stack(job, argument);
    sys_restore_signals(mask);
}

void session_pause(void)
{
    run_undisturbed(move_to, &(enum session_state){SESSION_PAUSED});
}

void session_resume(void)
{
    run_undisturbed(move_to, &(enum session_state){SESSION_RUNNING});
}

void session_toggle(void)
{
    if (session.state == SESSION_PAUSED || session.begins_at != 0)
        session_resume();
    else
        session_pause();
    output_set_mark(session.state == SESSION_PAUSED ? MARK_TOGGLED_OFF : MARK_TOGGLED_ON);
}

static void print_closing_line(void)
{
    char count[24], command_path[PATH_MAX];
    struct sink text = TEXT_IN(count), quoted = TEXT_IN(command_path);

    drain_secure_output();
    const uint64_t samples = output_count_samples();
    const char *path = output_path();
    if (samples == OUTPUT_UNCOUNTED)
        return;
    text_add_number(&text, samples, 10, 0);
    text_add_shell_word(&quoted, path);
    message(text_finish(&text), samples == 1 ? " sample" : " samples",
            " written; read them with: sampler report ", text_finish(&quoted));
}

static int flush_with_waits(const struct end_record *end)
{
    FOR_EACH_THREAD (thread)
        waits_settle(thread, false);
    return drain_flush(end);
}

static void flush(void *error)
{
    *(int *)error = flush_with_waits(NULL);
}

int session_flush(void)
{
    int error = EINVAL;

    run_undisturbed(flush, &error);
    return error;
}

static void flush_last(void *argument)
{
    static atomic_bool has_printed;
    const struct end_record *end = argument;

    if (flush_with_waits(end) == 0 && end->how != ENDED_BY_EXEC && session.leads_run &&
        message_reaches_terminal() && !atomic_exchange(&has_printed, true))
        print_closing_line();
}

void session_announce_end(enum ending how, int code)
{
    const uint64_t cpu_ns = how == ENDED_BY_EXEC ? sys_time(CLOCK_PROCESS_CPUTIME_ID) : 0;

    run_undisturbed(flush_last, &(struct end_record){how, (uint64_t)code, cpu_ns});
}
