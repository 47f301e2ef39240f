#include "attach/recorder.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "attach/discover.h"
#include "attach/stacks/walk.h"
#include "base/message.h"
#include "base/proc.h"
#include "format/sink.h"
#include "launch/child.h"
#include "settings/duration.h"

/* Soon enough to read the arguments and open the files of most short-lived processes. */
enum { PASS_MS = 20 };

#define FLUSH_NS (NS_PER_S / 2)
#define RELEASE_NS (NS_PER_S / 10)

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

bool attach_can_poll(struct refusal *refusal)
{
    const int error = pause_try();

    if (error)
        *refusal = refusal_of_ptrace(error);
    else if (access("/proc/self/schedstat", R_OK) != 0)
        *refusal = (struct refusal){"this kernel has no /proc/PID/schedstat (CONFIG_SCHED_INFO)"};
    else
        return true;
    return false;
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
    const int error =
        recorder->request->is_polled
            ? 0
            : perf_clocks_open(&recorder->tree.clocks, recorder->request->interval_ns);
    context->mode = recorder->request->is_wall ? MODE_WALL : MODE_AUTO;
    context->interval_ns = recorder->request->interval_ns;
    context->period_ns = recorder->tree.clocks.settings.sample_period;
    if (!error && !recorder->request->is_polled && !recorder->tree.clocks.settings.exclude_kernel)
        kernel_stacks_begin(&context->kernel);
    gethostname(context->host, sizeof context->host - 1);
    return error ? complain("%s", refusal_of_perf_events(error).text) : walk_prepare();
}

bool recorder_open_file(struct recorder *recorder, const char *program)
{
    struct image_context *context = &recorder->tree.context;
    const struct process_record process = {.pid = recorder->tree.first_pid,
                                           .host = bytes_of_text(context->host),
                                           .program = bytes_of_text(program)};

    if (recorder->request->is_polled)
        poller_begin(&recorder->poller, &recorder->tree);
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

static void take_event(void *tree, const struct event *event)
{
    tree_take(tree, event);
    if (event->kind == EVENT_LOSS)
        discover_after_loss(tree);
}

/* Brings the tree up to the present. */
static void catch_up(struct recorder *recorder)
{
    if (!recorder->request->is_polled)
        rings_read(&recorder->tree.clocks.rings, take_event, &recorder->tree);
    else if (!recorder->end_ns)
        poller_settle(&recorder->poller, &recorder->tree);
}

bool recorder_pass(struct recorder *recorder, int wakener)
{
    struct process_tree *tree = &recorder->tree;

    if (recorder->request->is_polled) {
        poller_run(&recorder->poller, tree, PASS_MS * NS_PER_MS);
    } else {
        rings_wait(&tree->clocks.rings, wakener, PASS_MS);
        catch_up(recorder);
    }
    recorder->elapsed_ns = time_on(CLOCK_MONOTONIC) - recorder->start_ns;
    if (is_due(&recorder->flushed_ns, recorder->elapsed_ns, FLUSH_NS)) {
        catch_up(recorder);
        tree_flush(tree, time_on(CLOCK_REALTIME));
    }
    if (is_due(&recorder->released_ns, recorder->elapsed_ns, RELEASE_NS))
        tree_release_binaries(tree);
    return !recorder->request->duration_ns || recorder->elapsed_ns < recorder->request->duration_ns;
}

/* Ctrl-Z stops us here, and must not leave a thread of the program waiting for its release. */
bool recorder_was_asked_to_end(struct recorder *recorder)
{
    sigset_t pending;

    sigpending(&pending);
    if (sigismember(&pending, SIGTSTP))
        poller_rest(&recorder->poller);
    return child_was_asked_to_end();
}

/* A process may fork and exit between a look at the rings and a look at the process. */
bool recorder_has_processes(struct recorder *recorder)
{
    struct process_tree *tree = &recorder->tree;

    while (!tree_is_running(tree)) {
        const uint64_t forks = tree->forks;
        catch_up(recorder);
        if (tree->forks == forks)
            return false;
    }
    return true;
}

static void add_notes(const struct recorder *recorder, struct image *head)
{
    const struct process_tree *tree = &recorder->tree;
    const char *missed = tree->context.binaries.missed;

    image_add_note(head, NOTE_FACT,
                   recorder->request->is_polled
                       ? "recorded out of process, by pausing each running thread for a moment"
                   : tree->clocks.settings.exclude_kernel
                       ? "recorded out of process, without kernel time; that takes root, "
                         "CAP_PERFMON or a kernel.perf_event_paranoid of 1"
                   : !kernel_stacks_have_symbols(&tree->context.kernel)
                       ? "recorded out of process, without the kernel's functions, since "
                         "/proc/kallsyms hides their addresses"
                       : "recorded out of process");
    if (recorder->poller.denial)
        image_add_note(head, NOTE_FLAW,
                       "some threads could not be paused, and have no on-CPU samples: a debugger "
                       "traces them, or ptrace is denied for them");
    if (tree->was_throttled)
        image_add_note(head, NOTE_FLAW,
                       "the kernel throttled sampling (kernel.perf_event_max_sample_rate), so some "
                       "time has no samples; ask for a longer --interval");
    if (missed)
        image_add_note(head, NOTE_FLAW,
                       phrase_of("%.72s could not be opened, so stacks are truncated at its code, "
                                 "which shows as generated",
                                 missed)
                           .text);
}

/* The kernel counts CPU time for the whole tree, so one image gets all that has no samples. */
static void settle(struct recorder *recorder)
{
    struct process_tree *tree = &recorder->tree;
    const struct perf_counts counts = perf_clocks_count(&tree->clocks);
    const uint64_t counted_ns = counts.cpu_ns;

    catch_up(recorder);
    if (counts.lost > tree->told_lost) { /* a ring tells of a loss only with its next record */
        tree->lost += counts.lost - tree->told_lost;
        tree->told_lost = counts.lost;
    }
    struct image *head = tree_head(tree);
    if (!head)
        return;
    if (counted_ns > tree->accounted_ns) {
        head->chunks.span.cpu_ns += counted_ns - tree->accounted_ns;
        tree->accounted_ns = counted_ns;
    }
    add_notes(recorder, head);
}

void recorder_end_first(struct recorder *recorder, int wait_status)
{
    struct process_tree *tree = &recorder->tree;
    const struct end_record end =
        WIFEXITED(wait_status)
            ? (struct end_record){ENDED_BY_EXIT, (uint64_t)WEXITSTATUS(wait_status), 0}
            : (struct end_record){ENDED_BY_SIGNAL, (uint64_t)WTERMSIG(wait_status), 0};

    settle(recorder);
    tree_end_process(tree, tree->first_pid, end, time_on(CLOCK_REALTIME));
    tree_flush(tree, time_on(CLOCK_REALTIME));
    binaries_store(&tree->context.binaries);
}

void recorder_stop(struct recorder *recorder)
{
    if (recorder->end_ns)
        return;
    perf_clocks_stop(&recorder->tree.clocks);
    catch_up(recorder);
    recorder->end_ns = time_on(CLOCK_REALTIME);
    poller_rest(&recorder->poller);
}

void recorder_finish(struct recorder *recorder)
{
    struct process_tree *tree = &recorder->tree;
    const struct profile_file *file = &tree->context.file;

    recorder_stop(recorder);
    settle(recorder);
    tree_end(tree, recorder->end_ns);
    if (file->last_image)
        profile_file_announce(file);
}

void recorder_free(struct recorder *recorder)
{
    poller_free(&recorder->poller);
    perf_clocks_close(&recorder->tree.clocks);
    kernel_stacks_free(&recorder->tree.context.kernel);
    profile_file_close(&recorder->tree.context.file);
    binaries_finish(&recorder->tree.context.binaries);
}
