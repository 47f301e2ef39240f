#include "attach/process_tree.h"

#include <string.h>

#include "base/proc.h"

struct tree_process *tree_process(struct process_tree *tree, uint32_t pid)
{
    const uint32_t id = table_intern(&tree->processes, &(struct tree_process){.pid = pid}, pid);

    return &tree->processes.items[id];
}

static struct tree_thread *thread_of(struct process_tree *tree, uint32_t tid)
{
    const struct tree_thread key = {.tid = tid, .source = NOT_FOUND};
    const uint32_t id = table_intern(&tree->threads, &key, tid);

    return &tree->threads.items[id];
}

const char *tree_thread_name(struct process_tree *tree, uint32_t tid)
{
    return thread_of(tree, tid)->name;
}

static void set_name(char name[static 16], const char *text)
{
    snprintf(name, 16, "%.15s", text);
}

static bool add_live_thread(struct process_tree *tree, uint32_t pid, uint32_t tid, const char *name)
{
    struct tree_thread *thread = thread_of(tree, tid);

    if (thread->is_alive)
        return false;
    *thread = (struct tree_thread){.tid = tid, .pid = pid, .is_alive = true, .source = NOT_FOUND};
    set_name(thread->name, name);
    struct tree_process *process = tree_process(tree, pid);
    if (process->threads++ == 0) {
        tree->running++;
        tree->forks++;
        process->ended_ns = 0;
    }
    return true;
}

bool tree_add_thread(struct process_tree *tree, uint32_t pid, uint32_t tid)
{
    if (!add_live_thread(tree, pid, tid, proc_name(tid).text))
        return false;
    thread_of(tree, tid)->source = tid;
    return true;
}

static void take_fork(struct process_tree *tree, const struct event *event)
{
    const struct tree_thread parent = *thread_of(tree, event->parent.tid);
    const struct image *old = tree_process(tree, event->parent.pid)->image;
    struct tree_process *process = tree_process(tree, event->pid);

    if (!add_live_thread(tree, event->pid, event->tid, parent.name) || process->image || !old)
        return;
    struct image *image = process->image =
        image_begin(&tree->context, event->pid, event->parent.pid, event->time_ns);
    image->names = old->names;
    FOR_EACH (region, &old->space.regions)
        array_push(&image->space.regions, *region);
}

/* The other threads have exited by now, and the one that made the call has taken the process's id.
 */
static void take_exec(struct process_tree *tree, const struct event *event)
{
    struct tree_process *process = tree_process(tree, event->pid);
    struct image *old = process->image;
    const uint32_t parent_pid = old ? old->parent_pid : tree->first_parent_pid;

    if (old)
        image_end(old, (struct end_record){.how = ENDED_BY_EXEC}, event->time_ns);
    thread_of(tree, event->pid)->is_alive = false;
    tree->running -= process->threads > 0;
    process->threads = 0;
    add_live_thread(tree, event->pid, event->pid, event->name);
    process->image = image_begin(&tree->context, event->pid, parent_pid, event->time_ns);
    set_name(process->image->names.name, event->name);
    image_learn_command(process->image);
}

static void take_exit(struct process_tree *tree, const struct event *event)
{
    struct tree_thread *thread = thread_of(tree, event->tid);
    struct tree_process *process = tree_process(tree, event->pid);

    if (!thread->is_alive)
        return;
    thread->is_alive = false;
    if (--process->threads > 0)
        return;
    process->ended_ns = event->time_ns;
    if (--tree->running > 0 && event->pid != tree->first_pid)
        tree_end_process(tree, event->pid, (struct end_record){.how = ENDED_UNSEEN}, 0);
}

void tree_note_exit(struct process_tree *tree, uint32_t pid, uint64_t time_ns)
{
    FOR_EACH (thread, &tree->threads) {
        if (thread->pid != pid)
            continue;
        if (tree_process(tree, pid)->threads > 0)
            take_exit(tree, &(struct event){.pid = pid, .tid = thread->tid, .time_ns = time_ns});
        thread->is_alive = false; /* an exec may have ended it unseen */
    }
}

static void take_mapping(struct process_tree *tree, struct image *image, const struct event *event)
{
    const struct mapped_file *mapping = &event->mapping;
    const struct file_module *binary =
        binaries_find(&tree->context.binaries, event, tree->first_pid);
    uint64_t unbiased = 0;

    if (binary && !file_module_find_code(binary, mapping->offset, mapping->size, &unbiased))
        binary = NULL;
    space_add(&image->space, (struct code_region){mapping->start, mapping->start + mapping->size,
                                                  binary, mapping->start - unbiased});
}

/* A thread that was started while we attached may have inherited clocks and been given its own too.
 */
static void take_sample(struct process_tree *tree, struct image *image, const struct event *event)
{
    struct tree_thread *thread = thread_of(tree, event->tid);
    const uint32_t source = perf_clocks_source(&tree->clocks, event);

    if (thread->source == NOT_FOUND)
        thread->source = source;
    if (thread->source != source)
        return;
    image_add_sample(image, event, thread->name);
    tree->accounted_ns += tree->context.period_ns;
}

void tree_take(void *taker, const struct event *event)
{
    struct process_tree *tree = taker;
    struct image *image = tree_process(tree, event->pid)->image;

    switch (event->kind) {
    case EVENT_SAMPLE:
        if (image)
            take_sample(tree, image, event);
        else /* the news of its fork was lost */
            tree->lost++;
        break;
    case EVENT_MAPPING:
        if (image)
            take_mapping(tree, image, event);
        break;
    case EVENT_NAME:
        set_name(thread_of(tree, event->tid)->name, event->name);
        break;
    case EVENT_EXEC:
        take_exec(tree, event);
        break;
    case EVENT_FORK:
        take_fork(tree, event);
        break;
    case EVENT_EXIT:
        take_exit(tree, event);
        break;
    case EVENT_LOSS:
        tree->lost += event->lost;
        tree->told_lost += event->lost;
        break;
    case EVENT_THROTTLE:
        tree->was_throttled = true;
        break;
    case EVENT_OTHER:
        break;
    }
}

struct image *tree_head(struct process_tree *tree)
{
    struct image *head = tree_process(tree, tree->first_pid)->image;

    for (size_t i = 0; !head && i < tree->processes.count; i++)
        head = tree->processes.items[i].image;
    return head;
}

bool tree_is_running(const struct process_tree *tree)
{
    FOR_EACH (process, &tree->processes) {
        if (process->threads > 0 && proc_start_s(process->pid) != 0)
            return true;
    }
    return false;
}

/* The kernel does not say whose records it dropped. */
static void charge_losses(struct process_tree *tree)
{
    struct image *head = tree->lost ? tree_head(tree) : NULL;

    if (head) {
        head->chunks.span.dropped += tree->lost;
        tree->lost = 0;
    }
}

void tree_flush(struct process_tree *tree, uint64_t time_ns)
{
    charge_losses(tree);
    FOR_EACH (process, &tree->processes) {
        if (process->image)
            image_flush(process->image, time_ns);
    }
}

void tree_release_binaries(struct process_tree *tree)
{
    FOR_EACH (process, &tree->processes) {
        for (size_t i = 0; process->image && i < process->image->space.regions.count; i++) {
            const struct file_module *binary = process->image->space.regions.items[i].binary;
            if (binary)
                binaries_note_mapped(&tree->context.binaries, binary);
        }
    }
    binaries_release_unmapped(&tree->context.binaries);
}

void tree_end_process(struct process_tree *tree, uint32_t pid, struct end_record end,
                      uint64_t time_ns)
{
    charge_losses(tree);
    struct tree_process *process = tree_process(tree, pid);
    if (process->image)
        image_end(process->image, end, process->ended_ns ? process->ended_ns : time_ns);
    process->image = NULL;
}

void tree_end(struct process_tree *tree, uint64_t time_ns)
{
    for (size_t i = 0; i < tree->processes.count; i++) {
        const struct tree_process process = tree->processes.items[i];
        tree_end_process(
            tree, process.pid,
            (struct end_record){.how = process.ended_ns ? ENDED_UNSEEN : ENDED_BY_LEAVING},
            time_ns);
    }
    table_free(&tree->processes);
    table_free(&tree->threads);
}
