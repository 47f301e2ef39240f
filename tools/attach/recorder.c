#include "attach/recorder.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "attach/discover.h"
#include "attach/walk.h"
#include "base/message.h"
#include "base/proc.h"
#include "format/sink.h"
#include "launch/child.h"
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
bool attach_is_possible(struct refusal *refusal)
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
    struct image_context *context = &recorder->tree.context;

    allow_many_descriptors();
    const int error = perf_clocks_open(&recorder->tree.clocks, recorder->request->interval_ns);
    context->interval_ns = recorder->request->interval_ns;
    context->period_ns = recorder->tree.clocks.settings.sample_period;
    gethostname(context->host, sizeof context->host - 1);
    return error ? complain("%s", refusal_of_perf_events(error).text) : walk_prepare();
}

bool recorder_open_file(struct recorder *recorder, const char *program)
{
    struct image_context *context = &recorder->tree.context;
    const struct process_record process = {.pid = recorder->tree.first_pid,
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
    struct process_tree *tree = &recorder->tree;

    rings_wait(&tree->clocks.rings, wakener, PASS_MS);
    rings_read(&tree->clocks.rings, tree_take, tree);
    recorder->elapsed_ns = time_on(CLOCK_MONOTONIC) - recorder->start_ns;
    if (is_due(&recorder->flushed_ns, recorder->elapsed_ns, FLUSH_NS))
        tree_flush(tree, time_on(CLOCK_REALTIME));
    if (is_due(&recorder->released_ns, recorder->elapsed_ns, RELEASE_NS))
        tree_release_binaries(tree);
    return !recorder->request->duration_ns || recorder->elapsed_ns < recorder->request->duration_ns;
}

/* A process may fork and exit between a look at the rings and a look at the process. */
bool recorder_has_processes(struct recorder *recorder)
{
    struct process_tree *tree = &recorder->tree;

    while (!tree_is_running(tree)) {
        const uint64_t forks = tree->forks;
        rings_read(&tree->clocks.rings, tree_take, tree);
        if (tree->forks == forks)
            return false;
    }
    return true;
}

static void add_notes(const struct process_tree *tree, struct image *head)
{
    const char *missed = tree->context.binaries.missed;

    image_add_note(head, NOTE_FACT,
                   tree->clocks.settings.exclude_kernel
                       ? "recorded from outside, where time in the kernel could not be seen; that "
                         "takes root, CAP_PERFMON or a kernel.perf_event_paranoid of 1"
                       : "recorded from outside");
    if (tree->was_throttled)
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

/* The kernel counts CPU time for the whole tree, so one image gets all that has no samples. */
static void settle(struct process_tree *tree)
{
    const uint64_t counted_ns = perf_clocks_counted_ns(&tree->clocks);

    rings_read(&tree->clocks.rings, tree_take, tree);
    struct image *head = tree_head(tree);
    if (!head)
        return;
    if (counted_ns > tree->accounted_ns) {
        head->chunks.span.cpu_ns += counted_ns - tree->accounted_ns;
        tree->accounted_ns = counted_ns;
    }
    add_notes(tree, head);
}

void recorder_end_first(struct recorder *recorder, int wait_status)
{
    struct process_tree *tree = &recorder->tree;
    const struct end_record end =
        WIFEXITED(wait_status)
            ? (struct end_record){ENDED_BY_EXIT, (uint64_t)WEXITSTATUS(wait_status), 0}
            : (struct end_record){ENDED_BY_SIGNAL, (uint64_t)WTERMSIG(wait_status), 0};

    settle(tree);
    tree_end_process(tree, tree->first_pid, end, time_on(CLOCK_REALTIME));
    tree_flush(tree, time_on(CLOCK_REALTIME));
    binaries_store(&tree->context.binaries);
}

void recorder_finish(struct recorder *recorder)
{
    struct process_tree *tree = &recorder->tree;
    const struct profile_file *file = &tree->context.file;
    const uint64_t end_ns = time_on(CLOCK_REALTIME);

    perf_clocks_stop(&tree->clocks);
    settle(tree);
    tree_end(tree, end_ns);
    if (file->last_image)
        profile_file_announce(file);
}

void recorder_free(struct recorder *recorder)
{
    perf_clocks_close(&recorder->tree.clocks);
    profile_file_close(&recorder->tree.context.file);
    binaries_finish(&recorder->tree.context.binaries);
}

static void show_progress(const struct recorder *recorder)
{
    const struct process_tree *tree = &recorder->tree;
    const uint64_t duration_ns = recorder->request->duration_ns;

    progress_say(
        "recording",
        phrase_of("process %u: %u s%s, %s. Ctrl-C ends it", tree->first_pid,
                  (unsigned)(recorder->elapsed_ns / NS_PER_S),
                  duration_ns ? phrase_of(" of %g", (double)duration_ns / NS_PER_S).text : "",
                  counted((double)tree->context.file.samples, "sample").text)
            .text);
}

bool attach_record_process(const struct attach_request *request, uint32_t pid)
{
    struct recorder recorder = {request, .tree.first_pid = proc_status(pid, "Tgid:", pid)};
    struct process_tree *tree = &recorder.tree;

    child_hold_signals();
    bool ok = recorder_begin(&recorder);
    const int error = ok ? discover(tree, time_on(CLOCK_REALTIME)) : 0;
    if (error)
        ok = complain("cannot record process %u: %s", pid, refusal_of_process(pid, error).text);
    ok = ok && recorder_open_file(&recorder, text_base_name(proc_name(tree->first_pid).text));
    if (ok) {
        /* The news of its exit may have been dropped. */
        while (recorder_pass(&recorder, -1) && !child_was_asked_to_end() &&
               !tree_process(tree, tree->first_pid)->ended_ns && proc_start_s(tree->first_pid) != 0)
            show_progress(&recorder);
        progress_clear();
        recorder_finish(&recorder);
    }
    recorder_free(&recorder);
    return ok && !tree->context.file.has_failed;
}
