#include "signal/program/ending.h"

#include "signal/base/libc.h"
#include "signal/base/message.h"
#include "signal/base/text.h"
#include "signal/clock/wall.h"
#include "signal/program/actions.h"
#include "signal/record/drain.h"
#include "signal/record/file/claim.h"
#include "signal/record/file/output.h"
#include "signal/state/session.h"

static atomic_bool is_dying;

static void print_closing_line(void)
{
    char buffer[PATH_MAX + 128];
    struct sink line = TEXT_IN(buffer);

    drain_secure_output();
    const uint64_t samples = rotation_count_samples(held_file_number());
    if (samples == OUTPUT_UNCOUNTED)
        return;
    claim_describe_outcome(held_file_number(), output_path(), samples, &line);
    message(text_finish(&line));
}

static void flush_last(void *argument)
{
    static atomic_bool has_printed;
    const struct end_record *end = argument;

    wall_flush();
    if (drain_flush(end) == 0 && end->how != ENDED_BY_EXEC && session_leads_run() &&
        message_reaches_terminal() && !atomic_exchange(&has_printed, true))
        print_closing_line();
}

void ending_announce(enum ending how, int code)
{
    const uint64_t cpu_ns = how == ENDED_BY_EXEC ? sys_time(CLOCK_PROCESS_CPUTIME_ID) : 0;

    session_run_job(flush_last, &(struct end_record){how, (uint64_t)code, cpu_ns});
}

void ending_announce_death(int number)
{
    if (session_is_ours())
        is_dying = true;
    ending_announce(ENDED_BY_SIGNAL, number);
}

static bool has_fatal_signal_pending(void)
{
    for (uint64_t pending = sys_pending_signals(); pending; pending &= pending - 1) {
        const int number = __builtin_ctzll(pending) + 1;
        if (number != SIGPROF && program_action_is_default(program_action_get(number)) &&
            program_action_default_is_fatal(number))
            return true;
    }
    return false;
}

static void yield_to_fatal_signal(void)
{
    enum { NAPS_IF_PENDING = 20, NAPS_IF_DYING = 5000 };

    if (libc_is_single_threaded() || !program_actions_are_fronted() || !session_is_ours())
        return;
    /* A pending signal may be one that every thread blocks, so that wait is short. */
    for (int naps = 0;
         is_dying ? naps < NAPS_IF_DYING : naps < NAPS_IF_PENDING && has_fatal_signal_pending();
         naps++)
        sys_sleep(NS_PER_MS);
}

void ending_announce_exit(int status)
{
    yield_to_fatal_signal();
    ending_announce(ENDED_BY_EXIT, status & 0xff);
    yield_to_fatal_signal();
}
