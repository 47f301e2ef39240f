#include "outside/recorder.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/message.h"
#include "base/proc.h"
#include "format/sink.h"
#include "launch/child.h"
#include "outside/attach.h"
#include "outside/walk.h"
#include "settings/duration.h"

/* Soon enough to read the arguments and open the files of most short-lived processes. */
enum { PASS_MS = 20 };

#define FLUSH_NS (NS_PER_S / 2)
#define RELEASE_NS (NS_PER_S / 10)

static uint64_t time_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static int try_clocks(void)
{
    struct perf_clocks clocks = {0};

    return perf_clocks_open(&clocks, NS_PER_MS);
}

/* In a child, since a seccomp filter may kill on the call. */
bool outside_is_possible(struct refusal *refusal)
{
    const int status = child_try(try_clocks);

    if (status != 0)
        *refusal = refusal_of_perf_events(WIFEXITED(status) ? WEXITSTATUS(status) : EPERM);
    return status == 0;
}

/* Each binary takes one, and so does each thread that is attached to, for each processor. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool recorder_begin(struct recorder *recorder)
{
    struct image_context *context = &recorder->family.context;

    allow_many_descriptors();
    const int error = perf_clocks_open(&recorder->family.clocks, recorder->request->interval_ns);
    context->interval_ns = recorder->request->interval_ns;
    context->period_ns = recorder->family.clocks.settings.sample_period;
    gethostname(context->host, sizeof context->host - 1);
    return error ? complain("%s", refusal_of_perf_events(error).text) : walk_prepare();
}

bool recorder_open_file(struct recorder *recorder, const char *program)
{
    struct image_context *context = &recorder->family.context;
    const struct process_record process = {.pid = recorder->family.first_pid,
                                           .host = bytes_of_text(context->host),
                                           .program = bytes_of_text(program)};

    recorder->start_ns = time_on(CLOCK_MONOTONIC);
    return profile_file_open(&context->file, recorder->request->output, &process);
}

static bool is_due(uint64_t *last_ns, uint64_t now_ns, uint64_t period_ns)
{
    if (now_ns - *last_ns < period_ns)
        return false;
    *last_ns = now_ns;
    return true;
}

bool recorder_pass(struct recorder *recorder, int wakener)
{
    struct family *family = &recorder->family;

    rings_wait(&family->clocks.rings, wakener, PASS_MS);
    rings_read(&family->clocks.rings, family_take, family);
    recorder->elapsed_ns = time_on(CLOCK_MONOTONIC) - recorder->start_ns;
    if (is_due(&recorder->flushed_ns, recorder->elapsed_ns, FLUSH_NS))
        family_flush(family, time_on(CLOCK_REALTIME));
    if (is_due(&recorder->released_ns, recorder->elapsed_ns, RELEASE_NS))
        family_release_binaries(family);
    return !recorder->request->duration_ns || recorder->elapsed_ns < recorder->request->duration_ns;
}

/* A process may fork and exit between a look at the rings and a look at the process. */
bool recorder_has_processes(struct recorder *recorder)
{
    struct family *family = &recorder->family;

    while (!family_is_running(family)) {
        const uint64_t forks = family->forks;
        rings_read(&family->clocks.rings, family_take, family);
        if (family->forks == forks)
            return false;
    }
    return true;
}

static void add_notes(const struct family *family, struct image *head)
{
    const char *missed = family->context.binaries.missed;

    image_add_note(head, NOTE_FACT,
                   family->clocks.settings.exclude_kernel
                       ? "recorded from outside, where time in the kernel could not be seen; that "
                         "takes root, CAP_PERFMON or a kernel.perf_event_paranoid of 1"
                       : "recorded from outside");
    if (family->was_throttled)
        image_add_note(
            head, NOTE_FLAW,
            "the kernel held the clock back (kernel.perf_event_max_sample_rate), so some "
            "time has no samples; ask for a longer --interval");
    if (missed)
        image_add_note(head, NOTE_FLAW,
                       phrase_of("%.80s could not be opened, so stacks are cut at its code, which "
                                 "shows as generated",
                                 missed)
                           .text);
}

/* The kernel counts CPU time for the whole family, so one image gets all that has no samples. */
static void settle(struct family *family)
{
    const uint64_t counted_ns = perf_clocks_counted_ns(&family->clocks);

    rings_read(&family->clocks.rings, family_take, family);
    struct image *head = family_head(family);
    if (!head)
        return;
    if (counted_ns > family->accounted_ns) {
        head->chunks.span.cpu_ns += counted_ns - family->accounted_ns;
        family->accounted_ns = counted_ns;
    }
    add_notes(family, head);
}

void recorder_end_first(struct recorder *recorder, int wait_status)
{
    struct family *family = &recorder->family;
    const struct end_record end =
        WIFEXITED(wait_status)
            ? (struct end_record){ENDED_BY_EXIT, (uint64_t)WEXITSTATUS(wait_status), 0}
            : (struct end_record){ENDED_BY_SIGNAL, (uint64_t)WTERMSIG(wait_status), 0};

    settle(family);
    family_end_process(family, family->first_pid, end, time_on(CLOCK_REALTIME));
    family_flush(family, time_on(CLOCK_REALTIME));
    binaries_store(&family->context.binaries);
}

void recorder_finish(struct recorder *recorder)
{
    struct family *family = &recorder->family;
    const struct profile_file *file = &family->context.file;
    const uint64_t end_ns = time_on(CLOCK_REALTIME);

    perf_clocks_stop(&family->clocks);
    settle(family);
    family_end(family, end_ns);
    if (file->last_image)
        profile_file_announce(file);
}

void recorder_free(struct recorder *recorder)
{
    perf_clocks_close(&recorder->family.clocks);
    profile_file_close(&recorder->family.context.file);
    binaries_finish(&recorder->family.context.binaries);
}

static void show_progress(const struct recorder *recorder)
{
    const struct family *family = &recorder->family;
    const uint64_t duration_ns = recorder->request->duration_ns;

    progress_say(
        "recording",
        phrase_of("process %u: %u s%s, %s. Ctrl-C ends it", family->first_pid,
                  (unsigned)(recorder->elapsed_ns / NS_PER_S),
                  duration_ns ? phrase_of(" of %g", (double)duration_ns / NS_PER_S).text : "",
                  counted((double)family->context.file.samples, "sample").text)
            .text);
}

bool outside_record_process(const struct outside_request *request, uint32_t pid)
{
    struct recorder recorder = {request, .family.first_pid = proc_status(pid, "Tgid:", pid)};
    struct family *family = &recorder.family;

    child_hold_signals();
    bool ok = recorder_begin(&recorder);
    const int error = ok ? attach(family, time_on(CLOCK_REALTIME)) : 0;
    if (error)
        ok = complain("cannot record process %u: %s", pid, refusal_of_process(pid, error).text);
    ok = ok && recorder_open_file(&recorder, text_base_name(proc_name(family->first_pid).text));
    if (ok) {
        /* The news of its exit may have been dropped. */
        while (recorder_pass(&recorder, -1) && !child_was_asked_to_end() &&
               !family_member(family, family->first_pid)->ended_ns &&
               proc_start_s(family->first_pid) != 0)
            show_progress(&recorder);
        progress_clear();
        recorder_finish(&recorder);
    }
    recorder_free(&recorder);
    return ok && !family->context.file.has_failed;
}
