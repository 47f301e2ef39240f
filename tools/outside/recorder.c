#include "outside/recorder.h"

#include <errno.h>
#include <signal.h>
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

struct recorder {
    const struct outside_request *request;
    struct family family;
    bool is_parent, has_status;
    int wait_status;
};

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

static bool begin(struct recorder *recorder)
{
    struct image_context *context = &recorder->family.context;
    const int error = perf_clocks_open(&recorder->family.clocks, recorder->request->interval_ns);

    context->interval_ns = recorder->request->interval_ns;
    context->period_ns = recorder->family.clocks.settings.sample_period;
    gethostname(context->host, sizeof context->host - 1);
    child_hold_signals();
    return error ? complain("%s", refusal_of_perf_events(error).text) : walk_prepare();
}

/* Each binary takes one, and so does each thread that is attached to, for each processor. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

/* A command owns the terminal, so only a process that was attached to has its progress shown. */
static void show_progress(const struct recorder *recorder, uint64_t elapsed_ns)
{
    const struct family *family = &recorder->family;
    const uint64_t duration_ns = recorder->request->duration_ns;

    if (!recorder->is_parent)
        progress_say(
            "recording",
            phrase_of("process %u: %u s%s, %s. Ctrl-C ends it", family->first_pid,
                      (unsigned)(elapsed_ns / NS_PER_S),
                      duration_ns ? phrase_of(" of %g", (double)duration_ns / NS_PER_S).text : "",
                      counted((double)family->context.file.samples, "sample").text)
                .text);
}

static bool is_over(struct recorder *recorder)
{
    const struct family *family = &recorder->family;

    if (recorder->is_parent)
        return recorder->has_status =
                   child_has_ended((pid_t)family->first_pid, &recorder->wait_status);
    /* The news of its death may have been dropped. */
    return family->first_ended_ns || child_was_asked_to_end() ||
           proc_start_s(family->first_pid) == 0;
}

static void watch(struct recorder *recorder)
{
    struct family *family = &recorder->family;
    const uint64_t start = time_on(CLOCK_MONOTONIC), duration = recorder->request->duration_ns;

    for (uint64_t elapsed = 0, flushed = 0; !is_over(recorder) && (!duration || elapsed < duration);
         elapsed = time_on(CLOCK_MONOTONIC) - start) {
        rings_wait(&family->clocks.rings, PASS_MS);
        rings_read(&family->clocks.rings, family_take, family);
        if (elapsed - flushed >= FLUSH_NS) {
            family_flush(family, time_on(CLOCK_REALTIME));
            flushed = elapsed;
        }
        show_progress(recorder, elapsed);
    }
    progress_clear();
}

static void add_notes(const struct family *family, struct image *first)
{
    const char *missed = family->context.binaries.missed;

    image_add_note(first, NOTE_FACT,
                   family->clocks.settings.exclude_kernel
                       ? "recorded from outside, where time in the kernel could not be seen; that "
                         "takes root, CAP_PERFMON or a kernel.perf_event_paranoid of 1"
                       : "recorded from outside");
    if (family->was_throttled)
        image_add_note(
            first, NOTE_FLAW,
            "the kernel held the clock back (kernel.perf_event_max_sample_rate), so some "
            "time has no samples; ask for a longer --interval");
    if (missed)
        image_add_note(first, NOTE_FLAW,
                       phrase_of("%.80s could not be opened, so stacks are cut at its code, which "
                                 "shows as generated",
                                 missed)
                           .text);
}

static struct end_record ending_of(const struct recorder *recorder)
{
    const int status = recorder->wait_status;

    if (!recorder->has_status)
        return (struct end_record){.how = recorder->family.first_ended_ns ? ENDED_UNSEEN
                                                                          : ENDED_BY_LEAVING};
    return WIFEXITED(status) ? (struct end_record){ENDED_BY_EXIT, (uint64_t)WEXITSTATUS(status), 0}
                             : (struct end_record){ENDED_BY_SIGNAL, (uint64_t)WTERMSIG(status), 0};
}

static void finish(struct recorder *recorder)
{
    struct family *family = &recorder->family;
    const struct profile_file *file = &family->context.file;
    const uint64_t counted_ns = perf_clocks_stop(&family->clocks);
    const uint64_t end_ns = time_on(CLOCK_REALTIME);

    rings_read(&family->clocks.rings, family_take, family);
    struct image *first = family_member(family, family->first_pid)->image;
    if (first) {
        /* The kernel counts for the whole family. */
        first->span.cpu_ns += counted_ns > family->sampled_ns ? counted_ns - family->sampled_ns : 0;
        add_notes(family, first);
    }
    family_end(family, ending_of(recorder), end_ns);
    if (first && isatty(STDERR_FILENO))
        complain("%s written; read them with: sampler report %s",
                 counted((double)file->samples, "sample").text, file->path);
}

static void release(struct recorder *recorder)
{
    perf_clocks_close(&recorder->family.clocks);
    profile_file_close(&recorder->family.context.file);
    binaries_finish(&recorder->family.context.binaries);
}

static bool open_file(struct recorder *recorder, const char *program)
{
    struct image_context *context = &recorder->family.context;
    const struct process_record process = {.pid = recorder->family.first_pid,
                                           .host = bytes_of_text(context->host),
                                           .program = bytes_of_text(program)};

    return profile_file_open(&context->file, recorder->request->output, &process);
}

bool outside_record_process(const struct outside_request *request, uint32_t pid)
{
    struct recorder recorder = {request, .family.first_pid = proc_status(pid, "Tgid:", pid)};
    struct family *family = &recorder.family;
    bool ok = begin(&recorder);

    allow_many_descriptors();
    const int error = ok ? attach(family, time_on(CLOCK_REALTIME)) : 0;
    if (error)
        ok = complain("cannot record process %u: %s", pid, refusal_of_process(pid, error).text);
    ok = ok && open_file(&recorder, text_base_name(proc_name(family->first_pid).text));
    if (ok) {
        watch(&recorder);
        finish(&recorder);
    }
    release(&recorder);
    return ok && !family->context.file.has_failed;
}

int outside_record_command(const struct outside_request *request, const text_array *words,
                           int (*become_command)(const void *words))
{
    struct recorder recorder = {request, .is_parent = true};
    const pid_t child = begin(&recorder) ? child_start(become_command, words) : -1;

    recorder.family.first_pid = (uint32_t)child;
    allow_many_descriptors();
    if (child > 0 && open_file(&recorder, text_base_name(words->items[0]))) {
        watch(&recorder);
        finish(&recorder);
    }
    release(&recorder);
    return child < 0             ? W_EXITCODE(EXIT_FAILURE, 0)
           : recorder.has_status ? recorder.wait_status
                                 : child_wait(child);
}
