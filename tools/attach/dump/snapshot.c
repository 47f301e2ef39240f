#include "attach/dump/snapshot.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "attach/discover.h"
#include "attach/dump/hotspot.h"
#include "attach/dump/java_threads.h"
#include "attach/dump/mutex.h"
#include "attach/ptrace/inspect.h"
#include "attach/stacks/live_memory.h"
#include "base/message.h"
#include "base/proc.h"
#include "format/sink.h"
#include "settings/duration.h"
#include "signal/state/methods.h"

enum { MOST_LOOKS = 8 };

#define PAUSE_PATIENCE_NS (2 * NS_PER_S)

struct seen_thread {
    uint32_t tid;
    int looks;
    bool is_pausing, is_done;
    struct activity activity;
    struct schedule schedule;
    const struct java_thread *java; /* or NULL */
    struct schedule before_java;
};

struct dump {
    struct process_tree tree;
    TABLE(struct seen_thread) threads;
    size_t pausing;
    int pause_error;
    struct java_threads java;
};

static void begin_in_memory(struct process_tree *tree, uint32_t pid, int file)
{
    *tree = (struct process_tree){
        .first_pid = pid,
        .context = {.mode = MODE_WALL, .is_snapshot = true, .interval_ns = NS_PER_MS}};
    gethostname(tree->context.host, sizeof tree->context.host - 1);
    profile_file_adopt(&tree->context.file, file);
}

static bool has_java_frames(struct walked_stack stack)
{
    return stack.depth > 0 && frame_module(stack.frames[stack.depth - 1]) == MODULE_MANAGED;
}

/* For a thread that we could not walk ourselves. The JVM's frames are of an earlier instant, so the
 * native ones that they called stay only if the thread has not run since. */
static void add_java_frames(const struct dump *dump, const struct seen_thread *thread,
                            struct inspection *seen)
{
    static uint64_t frames[STACK_MAX_FRAMES];
    const struct java_thread *java = thread->java;
    const bool is_same_wait =
        thread->activity.state != 'R' && !schedule_has_moved(thread->before_java, thread->schedule);
    size_t depth = 0, taken = 0;

    snprintf(seen->name, sizeof seen->name, "%s", java->name);
    if (java->depth == 0 || has_java_frames(seen->stack))
        return;
    for (; is_same_wait && depth < seen->stack.depth &&
           frame_module(seen->stack.frames[depth]) != MODULE_NONE;
         depth++)
        frames[depth] = seen->stack.frames[depth];
    for (; taken < java->depth && depth < STACK_MAX_FRAMES; taken++) {
        const struct java_frame frame = dump->java.frames.items[java->first_frame + taken];
        frames[depth++] = methods_frame(&(struct method_record){.name = bytes_of_text(frame.method),
                                                                .file = bytes_of_text(frame.file),
                                                                .language = LANGUAGE_JVM},
                                        frame.line);
    }
    seen->stack = (struct walked_stack){.frames = frames,
                                        .depth = depth,
                                        .flags = depth == STACK_MAX_FRAMES ? SAMPLE_TRUNCATED : 0};
}

static void add_stack(struct dump *dump, struct seen_thread *thread, struct inspection *seen)
{
    if (thread->java)
        add_java_frames(dump, thread, seen);
    const struct sample_record sample = {
        .time_ns = time_on(CLOCK_REALTIME),
        .weight_ns = NS_PER_MS,
        .tid = thread->tid,
        .flags = seen->stack.flags | (thread->activity.state == 'R' ? 0 : SAMPLE_OFF_CPU),
        .clock = CLOCKED_BY_WALL};

    image_add_stack(tree_head(&dump->tree), &sample, seen->name, seen->stack);
    thread->is_done = true;
}

static void take_pauses(struct dump *dump, uint64_t most_ns)
{
    for (struct pause pause; dump->pausing > 0 && pause_next(&pause, most_ns);) {
        const uint32_t id =
            table_find(&dump->threads, &(struct seen_thread){.tid = pause.tid}, tid);
        struct seen_thread *thread = id == NOT_FOUND ? NULL : &dump->threads.items[id];
        struct inspection seen;
        if (!thread || !thread->is_pausing) {
            pause_release(&pause);
            continue;
        }
        thread->is_pausing = false;
        dump->pausing--;
        if (!pause.has_ended &&
            inspect_paused(&dump->tree, dump->tree.first_pid, &pause, thread->activity.name, &seen))
            add_stack(dump, thread, &seen);
    }
}

static void look_at(struct dump *dump, struct seen_thread *thread, bool may_pause)
{
    const uint32_t pid = dump->tree.first_pid;
    const int file = schedule_open(pid, thread->tid);
    struct inspection seen;

    schedule_read(file, &thread->schedule);
    thread->activity = activity_of(pid, thread->tid);
    if (!thread->activity.state) {
        thread->is_done = true;
    } else if (thread->activity.state != 'R') {
        if (inspect_blocked(&dump->tree, pid, thread->tid, &thread->activity, file,
                            thread->schedule, &seen))
            add_stack(dump, thread, &seen);
    } else if (may_pause) {
        const int error = pause_request(thread->tid);
        thread->is_pausing = !error;
        dump->pausing += !error;
        dump->pause_error = error && error != ESRCH ? error : dump->pause_error;
    }
    if (file >= 0)
        close(file);
}

static void take_stacks(struct dump *dump, bool may_pause)
{
    const int memory = live_memory_open(proc_live_thread(dump->tree.first_pid));

    FOR_EACH (thread, &dump->threads)
        interpreter_locate(&tree_head(&dump->tree)->interpreter, memory, thread->tid);
    live_memory_close();
    for (int round = 0; round < MOST_LOOKS; round++) {
        FOR_EACH (thread, &dump->threads) {
            if (!thread->is_done && !thread->is_pausing)
                look_at(dump, thread, may_pause);
            take_pauses(dump, 0);
        }
        take_pauses(dump, round == 0 ? PAUSE_PATIENCE_NS : PAUSE_PATIENCE_NS / MOST_LOOKS);
    }
    if (may_pause)
        pause_finish();
    bool has_all = true;
    FOR_EACH (thread, &dump->threads) {
        struct inspection none = {.stack.flags = SAMPLE_TRUNCATED};
        memcpy(none.name, thread->activity.name, sizeof thread->activity.name);
        has_all &= thread->is_done;
        if (!thread->is_done)
            add_stack(dump, thread, &none);
    }
    dump->pause_error = has_all ? 0 : dump->pause_error;
}

/* Gives the text that `dump->java` points into. */
static char *ask_jvm(struct dump *dump)
{
    const uint32_t pid = dump->tree.first_pid;
    const char *problem;

    FOR_EACH (thread, &dump->threads)
        thread->before_java = schedule_of(pid, thread->tid);
    char *text = hotspot_ask(pid, "threaddump", &problem);
    if (!text)
        complain("the owners of Java's monitors are not known: %s", problem);
    dump->java = java_threads_parse(text);
    FOR_EACH (thread, &dump->threads)
        thread->java =
            java_threads_find(&dump->java, proc_status(thread->tid, "NSpid:", thread->tid));
    return text;
}

static struct thread_status status_of(const struct seen_thread *thread)
{
    const struct activity *activity = &thread->activity;
    const struct mutex_wait wait = mutex_wait_of(activity);
    const char *call = activity_call_name(activity->call);
    struct thread_status status = {.tid = thread->tid,
                                   .activity = activity->state == 'R'   ? THREAD_RUNNING
                                               : activity->state == 'D' ? THREAD_UNINTERRUPTIBLE
                                               : activity_is_stopped(activity) ? THREAD_STOPPED
                                                                               : THREAD_WAITING,
                                   .mutex = wait.address,
                                   .owner = wait.owner,
                                   .is_stuck = wait.address && !wait.has_time_limit};

    if (activity->call >= 0)
        snprintf(status.call, sizeof status.call, "%.23s",
                 call ? call : phrase_of("system call %ld", activity->call).text);
    return status;
}

struct inner_id {
    uint32_t inner, tid;
};

/* A mutex has its owner's id in the process's own pid namespace. */
static void translate_owners(status_array *threads)
{
    TABLE(struct inner_id) ids = {0};

    FOR_EACH (thread, threads) {
        const struct inner_id id = {proc_status(thread->tid, "NSpid:", thread->tid), thread->tid};
        table_intern(&ids, &id, inner);
    }
    FOR_EACH (waiter, threads) {
        const uint32_t id = table_find(&ids, &(struct inner_id){.inner = waiter->owner}, inner);
        waiter->owner = id == NOT_FOUND ? 0 : ids.items[id].tid;
    }
    table_free(&ids);
}

/* The threads were seen one after another. Only those that stood still from their look until all
 * owners were read are known to have waited at the same time. */
static void list_statuses(const struct dump *dump, status_array *statuses)
{
    const uint32_t pid = dump->tree.first_pid;

    live_memory_open(proc_live_thread(pid));
    FOR_EACH (thread, &dump->threads) {
        if (thread->activity.state)
            array_push(statuses, status_of(thread));
    }
    live_memory_close();
    FOR_EACH (status, statuses) {
        const uint32_t id =
            table_find(&dump->threads, &(struct seen_thread){.tid = status->tid}, tid);
        const struct seen_thread *thread = &dump->threads.items[id];
        if (thread->java && thread->java->monitor) {
            status->mutex = thread->java->monitor;
            status->owner = java_threads_owner(&dump->java, status->mutex);
            status->is_stuck = true;
        } else if (status->is_stuck) {
            status->is_stuck = !schedule_has_moved(thread->schedule, schedule_of(pid, thread->tid));
        }
    }
    translate_owners(statuses);
}

static void end_in_memory(struct process_tree *tree)
{
    tree_end(tree, time_on(CLOCK_REALTIME));
    binaries_finish(&tree->context.binaries);
    profile_file_close(&tree->context.file);
}

struct job {
    uint32_t pid;
    bool may_pause;
    int profile;
    FILE *statuses; /* gets the pause's error, and then each thread's */
};

/* Gives 0 or an error number. */
static int take(const void *context)
{
    const struct job *job = context;
    struct dump dump = {0};
    status_array statuses = {0};

    begin_in_memory(&dump.tree, job->pid, dup(job->profile));
    const int error = discover_process(&dump.tree, job->pid, time_on(CLOCK_REALTIME));
    if (!error) {
        id_array tids = proc_list(phrase_of("/proc/%u/task", job->pid).text);
        FOR_EACH (tid, &tids)
            table_intern(&dump.threads, &(struct seen_thread){.tid = *tid}, tid);
        array_free(&tids);
        dump.pause_error = job->may_pause ? pause_try() : 0;
        char *java_text = job->may_pause && hotspot_is_in(job->pid) ? ask_jvm(&dump) : NULL;
        take_stacks(&dump, job->may_pause && !dump.pause_error);
        list_statuses(&dump, &statuses);
        java_threads_free(&dump.java);
        free(java_text);
    }
    end_in_memory(&dump.tree);
    fwrite(&dump.pause_error, sizeof dump.pause_error, 1, job->statuses);
    FOR_EACH (status, &statuses)
        fwrite(status, sizeof *status, 1, job->statuses);
    table_free(&dump.threads);
    array_free(&statuses);
    return fflush(job->statuses) != 0 ? errno : error;
}

static FILE *open_in_memory(void)
{
    const int file = memfd_create("snapshot", MFD_CLOEXEC);

    return file < 0 ? NULL : fdopen(file, "w+");
}

int snapshot_take(struct snapshot *snapshot, uint32_t pid, bool may_pause)
{
    *snapshot = (struct snapshot){proc_status(pid, "Tgid:", pid), .profile = open_in_memory()};
    if (!walk_prepare())
        return ELIBACC;
    FILE *statuses = snapshot->profile ? open_in_memory() : NULL;
    if (!statuses)
        return errno;
    const struct job job = {snapshot->pid, may_pause, fileno(snapshot->profile), statuses};
    const int error = may_pause ? pause_run_sheltered(take, &job) : take(&job);

    rewind(statuses);
    if (fread(&snapshot->pause_error, sizeof snapshot->pause_error, 1, statuses) == 1) {
        for (struct thread_status status; fread(&status, sizeof status, 1, statuses) == 1;)
            array_push(&snapshot->threads, status);
    }
    fclose(statuses);
    snapshot->profile_size = (uint64_t)lseek(job.profile, 0, SEEK_END);
    lseek(job.profile, 0, SEEK_SET);
    return error ? error : snapshot->threads.count > 0 ? 0 : ESRCH;
}

void snapshot_free(struct snapshot *snapshot)
{
    if (snapshot->profile)
        fclose(snapshot->profile);
    array_free(&snapshot->threads);
}

bool snapshot_finds_runtime(uint32_t pid)
{
    const int file = memfd_create("snapshot", MFD_CLOEXEC);
    struct process_tree tree;
    bool has_runtime = false;

    if (file < 0)
        return false;
    begin_in_memory(&tree, pid, file);
    discover(&tree, pid, time_on(CLOCK_REALTIME));
    FOR_EACH (process, &tree.processes)
        has_runtime |=
            process->image && (process->image->interpreter.python || process->image->jvm.library);
    end_in_memory(&tree);
    return has_runtime;
}
