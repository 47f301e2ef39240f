#include "attach/ptrace/poller.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "attach/discover.h"
#include "attach/ptrace/sample_weight.h"
#include "base/proc.h"
#include "settings/duration.h"

enum { MOST_LOOKS = 3 };

#define RIVAL_PATIENCE_NS NS_PER_S

struct polled_thread {
    uint32_t tid, pid;
    int schedule_file;        /* -1 once it has ended */
    struct schedule schedule; /* at the last look */
    struct weigher weigher;
    uint64_t sampled_ready_ns;
    uint64_t looked_ns, sampled_ns; /* on the monotonic clock */
    bool is_blocked, is_pausing, was_mostly_blocked;
    char name[THREAD_NAME_BYTES];
    ARRAY(uint64_t) wait; /* on the wall clock, the frames of the wait that it is in */
    uint8_t wait_flags;
    uint32_t wait_lessons; /* of the JVM, if there is one, when that was walked */
};

struct polled_process {
    uint32_t pid;
    uint64_t cpu_ns;
};

static bool is_wall(const struct process_tree *tree)
{
    return tree->context.mode == MODE_WALL;
}

static void add_sample(struct process_tree *tree, const struct polled_thread *thread,
                       struct walked_stack stack, uint64_t weight_ns, uint8_t flags)
{
    struct image *image = tree_process(tree, thread->pid)->image;
    const struct sample_record sample = {.time_ns = time_on(CLOCK_REALTIME),
                                         .weight_ns = weight_ns,
                                         .tid = thread->tid,
                                         .flags = stack.flags | flags,
                                         .clock =
                                             is_wall(tree) ? CLOCKED_BY_WALL : CLOCKED_BY_PTRACE};

    if (image && weight_ns >= NS_PER_US)
        image_add_stack(image, &sample, thread->name, stack);
}

static void add_wait(struct process_tree *tree, struct polled_thread *thread)
{
    if (!is_wall(tree) || !thread->is_blocked)
        return;
    add_sample(tree, thread,
               (struct walked_stack){.frames = thread->wait.items, .depth = thread->wait.count},
               thread->looked_ns - thread->sampled_ns, thread->wait_flags);
    thread->sampled_ns = thread->looked_ns;
}

static int by_tid(const void *a, const void *b)
{
    return ORDER(((const struct polled_thread *)a)->tid, ((const struct polled_thread *)b)->tid);
}

static struct polled_thread *find_among(const struct poller *poller, size_t count, uint32_t tid)
{
    return count ? bsearch(&(struct polled_thread){.tid = tid}, poller->threads.items, count,
                           sizeof(struct polled_thread), by_tid)
                 : NULL;
}

/* A thread that has only been woken stands where it waited, which is not where it used its time. */
static void add_running(struct process_tree *tree, struct polled_thread *thread,
                        const struct pause *pause, struct schedule now, struct walked_stack stack)
{
    const bool is_in_call = pause->call >= 0;
    const bool is_waking =
        is_in_call && thread->was_mostly_blocked && now.turns != thread->schedule.turns;
    const uint64_t now_ns = time_on(CLOCK_MONOTONIC), elapsed_ns = now_ns - thread->sampled_ns;
    const uint8_t flags = is_in_call ? SAMPLE_KERNEL : 0;

    if (is_wall(tree)) {
        const uint64_t ready_ns =
            is_waking ? elapsed_ns : MIN(elapsed_ns, now.ready_ns - thread->sampled_ready_ns);
        /* The pause itself adds a little each time, which is left until it is worth a sample. */
        const uint64_t due_ns = ready_ns >= tree->context.interval_ns / 2 ? ready_ns : 0;
        add_sample(tree, thread, stack, due_ns, SAMPLE_OFF_CPU | SAMPLE_RUNNABLE);
        add_sample(tree, thread, stack, elapsed_ns - due_ns, flags);
        thread->sampled_ready_ns = due_ns ? now.ready_ns : thread->sampled_ready_ns;
        thread->sampled_ns = now_ns;
    } else if (!is_waking) {
        add_sample(tree, thread, stack, sample_weight(&thread->weigher, now, now_ns), flags);
    }
}

static void take_pause(struct poller *poller, struct process_tree *tree, const struct pause *pause)
{
    struct polled_thread *thread = find_among(poller, poller->threads.count, pause->tid);
    struct inspection seen;
    struct schedule now;

    if (thread)
        thread->is_pausing = false;
    if (!thread || pause->has_ended || !schedule_read(thread->schedule_file, &now)) {
        pause_release(pause);
    } else if (inspect_paused(tree, thread->pid, pause, thread->name, &seen)) {
        memcpy(thread->name, seen.name, sizeof thread->name);
        add_running(tree, thread, pause, now, seen.stack);
    }
}

static void take_pauses(struct poller *poller, struct process_tree *tree, uint64_t until_ns)
{
    struct pause pause;

    for (uint64_t now_ns = time_on(CLOCK_MONOTONIC);
         pause_next(&pause, until_ns - MIN(until_ns, now_ns)); now_ns = time_on(CLOCK_MONOTONIC))
        take_pause(poller, tree, &pause);
}

static uint32_t lessons_of(struct process_tree *tree, const struct polled_thread *thread)
{
    return is_wall(tree) ? tree_process(tree, thread->pid)->image->jvm.lessons : 0;
}

static bool begin_wait(struct process_tree *tree, struct polled_thread *thread,
                       const struct activity *activity)
{
    struct inspection seen;

    if (!inspect_blocked(tree, thread->pid, thread->tid, activity, thread->schedule_file,
                         thread->schedule, &seen))
        return false;
    memcpy(thread->name, seen.name, sizeof thread->name);
    thread->wait_lessons = lessons_of(tree, thread);
    thread->wait.count = 0;
    for (size_t i = 0; i < seen.stack.depth; i++)
        array_push(&thread->wait, seen.stack.frames[i]);
    thread->wait_flags =
        seen.stack.flags | SAMPLE_OFF_CPU | (activity_is_stopped(activity) ? SAMPLE_STOPPED : 0);
    thread->sampled_ready_ns = thread->schedule.ready_ns;
    return true;
}

static void end_thread(struct process_tree *tree, struct polled_thread *thread)
{
    add_wait(tree, thread);
    close(thread->schedule_file);
    thread->schedule_file = -1;
    thread->is_blocked = thread->is_pausing = false;
}

/* On a crowded machine a pause costs a thread its turn, so it is spared until it has had the time
 * that a sample is worth. Its clock moves only at ticks, which is too coarse for short intervals.
 */
static bool has_hardly_run(const struct process_tree *tree, const struct polled_thread *thread)
{
    return !is_wall(tree) && tree->context.interval_ns >= 10 * NS_PER_MS &&
           thread->schedule.cpu_ns - thread->weigher.sampled.cpu_ns < tree->context.interval_ns / 2;
}

/* LeakSanitizer and crash reporters clone a helper that traces the process, and a thread has one
 * tracer at most. */
static void note_if_rival(struct poller *poller, uint32_t pid, uint32_t parent_pid)
{
    if (proc_ends_silently(pid))
        poller->rival = (__typeof__(poller->rival)){pid, parent_pid,
                                                    time_on(CLOCK_MONOTONIC) + RIVAL_PATIENCE_NS};
}

static bool is_left_to_rival(const struct poller *poller, uint32_t pid)
{
    return pid == poller->rival.parent_pid && time_on(CLOCK_MONOTONIC) < poller->rival.until_ns &&
           proc_start_s(poller->rival.pid) != 0;
}

/* Gives false if the thread moved meanwhile. */
static bool look_closely(struct poller *poller, struct process_tree *tree,
                         struct polled_thread *thread, bool was_blocked)
{
    const struct activity activity = activity_of(thread->pid, thread->tid);

    if (!activity.state) {
        end_thread(tree, thread);
    } else if (activity.state != 'R') {
        return thread->is_blocked = !is_wall(tree) || begin_wait(tree, thread, &activity);
    } else if ((was_blocked || !has_hardly_run(tree, thread)) &&
               !is_left_to_rival(poller, thread->pid)) {
        const int error = pause_request(thread->tid);
        memcpy(thread->name, activity.name, sizeof activity.name);
        thread->is_pausing = !error;
        if (error == EPERM && activity_of(thread->pid, thread->tid).state)
            poller->denial = error;
    }
    return true;
}

static void look_at(struct poller *poller, struct process_tree *tree, struct polled_thread *thread)
{
    const uint64_t now_ns = time_on(CLOCK_MONOTONIC);
    const struct schedule before = thread->schedule;

    if (!tree_process(tree, thread->pid)->image ||
        !schedule_read(thread->schedule_file, &thread->schedule)) {
        end_thread(tree, thread);
        return;
    }
    if (!thread->is_blocked || schedule_has_moved(before, thread->schedule) ||
        thread->wait_lessons != lessons_of(tree, thread)) {
        const uint64_t busy_ns =
            thread->schedule.cpu_ns - before.cpu_ns + (thread->schedule.ready_ns - before.ready_ns);
        add_wait(tree, thread);
        thread->was_mostly_blocked =
            thread->is_blocked || busy_ns < (now_ns - thread->looked_ns) / 2;
        const bool was_blocked = thread->is_blocked;
        thread->is_blocked = false;
        for (int i = 1; !look_closely(poller, tree, thread, was_blocked) && i < MOST_LOOKS; i++)
            schedule_read(thread->schedule_file, &thread->schedule);
    }
    thread->looked_ns = now_ns;
}

static void add_threads(struct poller *poller, uint32_t pid, size_t sorted, bool is_old)
{
    id_array tids = proc_list(phrase_of("/proc/%u/task", pid).text);
    const uint64_t now_ns = time_on(CLOCK_MONOTONIC);

    FOR_EACH (tid, &tids) {
        if (find_among(poller, sorted, *tid))
            continue;
        struct polled_thread thread = {*tid, pid, schedule_open(pid, *tid), .looked_ns = now_ns,
                                       .sampled_ns = now_ns};
        if (is_old && schedule_read(thread.schedule_file, &thread.schedule))
            thread.sampled_ready_ns = thread.schedule.ready_ns;
        thread.weigher = (struct weigher){thread.schedule, .sampled_ns = now_ns};
        if (thread.schedule_file >= 0)
            array_push(&poller->threads, thread);
    }
    array_free(&tids);
}

static void list_threads(struct poller *poller, struct process_tree *tree, bool is_first_time)
{
    size_t kept = 0;

    FOR_EACH (thread, &poller->threads) {
        if (thread->schedule_file >= 0)
            poller->threads.items[kept++] = *thread;
        else
            array_free(&thread->wait);
    }
    poller->threads.count = kept;
    FOR_EACH (process, &tree->processes) {
        if (process->image && !process->ended_ns)
            add_threads(poller, process->pid, kept, is_first_time);
    }
    if (poller->threads.count > kept)
        qsort(poller->threads.items, poller->threads.count, sizeof(struct polled_thread), by_tid);
}

/* /proc lists in order, so a parent comes before its child unless the ids have wrapped. */
static void list_children(struct poller *poller, struct process_tree *tree)
{
    id_array pids = proc_list("/proc");
    size_t old = 0;

    FOR_EACH (pid, &pids) {
        while (old < poller->known_pids.count && poller->known_pids.items[old] < *pid)
            old++;
        if (old < poller->known_pids.count && poller->known_pids.items[old] == *pid)
            continue;
        const struct tree_process parent = {.pid = proc_status(*pid, "PPid:", 0)};
        const uint32_t id = table_find(&tree->processes, &parent, pid);
        if (id == NOT_FOUND || !tree->processes.items[id].image || *pid == (unsigned)getpid())
            continue;
        note_if_rival(poller, *pid, parent.pid);
        discover_process(tree, *pid, time_on(CLOCK_REALTIME));
    }
    array_free(&poller->known_pids);
    poller->known_pids = pids;
}

/* The process's clock also has the threads that came and went between two looks. */
static void count_cpu_time(struct poller *poller, struct process_tree *tree, bool is_first_time)
{
    FOR_EACH (process, &tree->processes) {
        const uint64_t cpu_ns = process->image ? proc_cpu_ns(process->pid) : 0;
        const uint32_t id =
            table_intern(&poller->processes, &(struct polled_process){.pid = process->pid}, pid);
        uint64_t *counted_ns = &poller->processes.items[id].cpu_ns;
        if (cpu_ns > *counted_ns && !is_first_time) {
            process->image->chunks.span.cpu_ns += cpu_ns - *counted_ns;
            tree->accounted_ns += cpu_ns - *counted_ns;
        }
        *counted_ns = process->image ? MAX(cpu_ns, *counted_ns) : 0;
    }
}

static void follow_tree(struct poller *poller, struct process_tree *tree, bool is_thorough)
{
    const uint32_t last_pid = proc_last_pid();

    if (is_thorough || last_pid != poller->last_pid) {
        poller->last_pid = last_pid;
        list_children(poller, tree);
        list_threads(poller, tree, false);
    }
    count_cpu_time(poller, tree, false);
}

/* Both the waits and the images of a process that has gone end here. */
static void notice_exits(struct poller *poller, struct process_tree *tree)
{
    for (size_t i = 0; i < tree->processes.count; i++) {
        const struct tree_process process = tree->processes.items[i];
        if (process.threads == 0 || proc_start_s(process.pid) != 0)
            continue;
        FOR_EACH (thread, &poller->threads) {
            if (thread->pid == process.pid && thread->schedule_file >= 0)
                end_thread(tree, thread);
        }
        tree_note_exit(tree, process.pid, time_on(CLOCK_REALTIME));
    }
}

static void look_at_all(struct poller *poller, struct process_tree *tree)
{
    bool has_any_ended = false;

    follow_tree(poller, tree, false);
    FOR_EACH (thread, &poller->threads) {
        if (thread->schedule_file < 0 || thread->is_pausing)
            continue;
        look_at(poller, tree, thread);
        has_any_ended |= thread->schedule_file < 0;
        if (!thread->is_blocked || is_wall(tree))
            take_pauses(poller, tree, 0);
    }
    if (has_any_ended)
        notice_exits(poller, tree);
}

/* Anywhere from half the interval to one and a half, so that no period can fall in step. */
static uint64_t next_gap_ns(struct poller *poller, const struct process_tree *tree)
{
    return (uint64_t)((double)tree->context.interval_ns * (0.5 + erand48(poller->random)));
}

void poller_begin(struct poller *poller, struct process_tree *tree)
{
    const uint64_t now_ns = time_on(CLOCK_MONOTONIC);

    memcpy(poller->random, &now_ns, sizeof poller->random);
    list_children(poller, tree);
    list_threads(poller, tree, true);
    count_cpu_time(poller, tree, true);
    poller->next_ns = now_ns + next_gap_ns(poller, tree);
}

void poller_run(struct poller *poller, struct process_tree *tree, uint64_t for_ns)
{
    const uint64_t end_ns = time_on(CLOCK_MONOTONIC) + for_ns;

    for (uint64_t now_ns; (now_ns = time_on(CLOCK_MONOTONIC)) < end_ns;) {
        if (now_ns >= poller->next_ns) {
            poller->next_ns = now_ns + next_gap_ns(poller, tree);
            look_at_all(poller, tree);
        }
        take_pauses(poller, tree, MIN(poller->next_ns, end_ns));
    }
}

void poller_settle(struct poller *poller, struct process_tree *tree)
{
    follow_tree(poller, tree, true);
    FOR_EACH (thread, &poller->threads)
        add_wait(tree, thread);
    notice_exits(poller, tree);
}

void poller_rest(struct poller *poller)
{
    pause_finish();
    FOR_EACH (thread, &poller->threads)
        thread->is_pausing = false;
}

void poller_free(struct poller *poller)
{
    poller_rest(poller);
    FOR_EACH (thread, &poller->threads) {
        if (thread->schedule_file >= 0)
            close(thread->schedule_file);
        array_free(&thread->wait);
    }
    array_free(&poller->threads);
    table_free(&poller->processes);
    array_free(&poller->known_pids);
}
