/* Records processes that are running already. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/discover.h"
#include "attach/recorder.h"
#include "base/message.h"
#include "base/proc.h"
#include "launch/child.h"
#include "settings/duration.h"

enum { STATUS_NOT_FOUND = 127 };

/* Below this share of one processor, a CPU profile says little of where the time went. */
#define IDLE_SHARE 0.25

struct job {
    const struct attach_request *request;
    uint32_t first_pid;
    id_array pids;
    pid_t timer; /* or 0 */
};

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

/* The news of an exit may have been dropped. */
static bool goes_on(const struct job *job, struct recorder *recorder)
{
    struct process_tree *tree = &recorder->tree;

    if (recorder_was_asked_to_end(recorder) ||
        (job->timer && proc_start_s((uint32_t)job->timer) == 0))
        return false;
    FOR_EACH (pid, &job->pids) {
        if (!tree_process(tree, *pid)->ended_ns && proc_start_s(*pid) != 0)
            return true;
    }
    return false;
}

static uint64_t ready_ns_of(const struct process_tree *tree)
{
    uint64_t sum = 0;

    FOR_EACH (process, &tree->processes)
        sum += process->image ? schedule_ready_ns(process->pid) : 0;
    return sum;
}

/* On a crowded machine a busy process gets little CPU time too, but it waits only for a processor.
 */
static void note_waits(const struct job *job, struct recorder *recorder, uint64_t ready_before_ns)
{
    struct process_tree *tree = &recorder->tree;
    const uint64_t cpu_ns =
        job->request->is_polled ? tree->accounted_ns : perf_clocks_count(&tree->clocks).cpu_ns;

    if (job->request->is_wall || !job->request->describe_waits ||
        (double)(cpu_ns + MAX(ready_ns_of(tree), ready_before_ns) - ready_before_ns) >=
            IDLE_SHARE * (double)recorder->elapsed_ns)
        return;
    FOR_EACH (pid, &job->pids) {
        struct image *image = tree_process(tree, *pid)->image;
        const struct phrase waits =
            image ? job->request->describe_waits(*pid) : phrase_of("%s", "");
        char text[700];
        if (!*waits.text)
            continue;
        snprintf(text, sizeof text,
                 "process %u mostly waited: %s of CPU time in %s. At the end, %s. `--clock wall` "
                 "samples off-CPU time, and `sampler dump %u` shows every thread",
                 *pid, in_time_units((double)cpu_ns).text,
                 in_time_units((double)recorder->elapsed_ns).text, waits.text, *pid);
        image_add_note(image, NOTE_FLAW, text);
    }
}

/* A thread can have only one tracer. */
static int attach(struct recorder *recorder, uint32_t pid)
{
    if (recorder->request->is_polled && proc_status(pid, "TracerPid:", 0) != 0)
        return EPERM;
    return discover(&recorder->tree, pid, time_on(CLOCK_REALTIME));
}

static int record(const void *context)
{
    const struct job *job = context;
    struct recorder recorder = {job->request, .tree.first_pid = job->first_pid};
    struct process_tree *tree = &recorder.tree;
    bool ok = recorder_begin(&recorder);

    FOR_EACH (pid, &job->pids) {
        const int error = ok ? attach(&recorder, *pid) : 0;
        if (error)
            ok = complain("cannot record process %u: %s", *pid,
                          refusal_of_process(*pid, error).text);
    }
    ok = ok && recorder_open_file(&recorder, text_base_name(proc_name(tree->first_pid).text));
    if (ok) {
        const uint64_t ready_before_ns = ready_ns_of(tree);
        while (recorder_pass(&recorder, -1) && goes_on(job, &recorder))
            show_progress(&recorder);
        progress_clear();
        recorder_stop(&recorder);
        note_waits(job, &recorder, ready_before_ns);
        recorder_finish(&recorder);
    }
    recorder_free(&recorder);
    return ok && !tree->context.file.has_failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int attach_record_processes(const struct attach_request *request, const id_array *pids,
                            const text_array *timer)
{
    struct job job = {.request = request,
                      .first_pid = proc_status(pids->items[0], "Tgid:", pids->items[0])};
    const int error = timer ? posix_spawnp(&job.timer, timer->items[0], NULL, NULL,
                                           (char *const *)timer->items, environ)
                            : 0;
    int status;

    if (error) {
        complain("cannot run %s: %s", timer->items[0], strerror(error));
        return STATUS_NOT_FOUND;
    }
    for (size_t i = 0; i < pids->count; i++)
        array_push(&job.pids, proc_status(pids->items[i], "Tgid:", pids->items[i]));
    if (request->is_polled) {
        status = pause_run_sheltered(record, &job);
    } else {
        child_hold_signals();
        status = record(&job);
    }
    if (job.timer && waitpid(job.timer, NULL, WNOHANG) == 0)
        kill(job.timer, SIGTERM);
    array_free(&job.pids);
    return status;
}
