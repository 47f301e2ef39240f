#include "attach/discover.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "attach/stacks/live_memory.h"
#include "attach/stacks/maps.h"
#include "base/proc.h"
#include "signal/base/intern.h"

/* A server that starts a thread for each request always has new ones, but those inherit clocks. */
enum { MOST_PASSES = 4 };

struct parentage {
    uint32_t pid, parent_pid;
};

/* Sets `live_tid` to a thread that has clocks. Threads can be started by one that has none yet. */
static int attach_threads(struct process_tree *tree, uint32_t pid, uint32_t *live_tid)
{
    bool has_news = true;
    int error = 0;

    for (int pass = 0; pass < MOST_PASSES && has_news && !error; pass++) {
        id_array tids = proc_list(phrase_of("/proc/%u/task", pid).text);
        has_news = false;
        for (size_t i = 0; i < tids.count && !error; i++) {
            const uint32_t tid = tids.items[i];
            if (!tree_add_thread(tree, pid, tid))
                continue;
            error = perf_clocks_attach(&tree->clocks, tid, START_NOW);
            if (error)
                tree_take(tree, &(struct event){.kind = EVENT_EXIT, .pid = pid, .tid = tid});
            else if (!*live_tid)
                *live_tid = tid;
            has_news |= !error;
            error = error == ESRCH ? 0 : error;
        }
        array_free(&tids);
    }
    return error ? error : *live_tid ? 0 : ESRCH;
}

/* By a thread, since a process whose first thread has left shows no mappings. */
bool discover_mappings(struct process_tree *tree, uint32_t pid, uint32_t tid)
{
    struct image *image = tree_process(tree, pid)->image;
    struct maps maps = maps_read(tid);
    uint64_t listing = 0;

    FOR_EACH (mapping, &maps.code) {
        const uint64_t place[] = {mapping->start, mapping->size, mapping->offset, mapping->inode};
        listing = intern_hash(listing + 1, (struct bytes){place, sizeof place});
    }
    const bool has_news = listing != image->listing;
    if (has_news) {
        image->space.regions.count = 0;
        FOR_EACH (mapping, &maps.code)
            tree_take(tree, &(struct event){EVENT_MAPPING, pid, tid, time_on(CLOCK_REALTIME),
                                            .mapping = *mapping});
        interpreter_find(&image->interpreter, &image->space, live_memory_open(tid));
        live_memory_close();
        jvm_find(&image->jvm, &image->space);
    }
    image->listing = listing;
    image->listed_ns = time_on(CLOCK_MONOTONIC);
    maps_free(&maps);
    return has_news;
}

static void learn_program(struct process_tree *tree, struct image *image, uint32_t tid)
{
    image->exec_mark = proc_exec_mark(tid);
    image->awaits_exec = false;
    snprintf(image->names.name, sizeof image->names.name, "%.15s", proc_name(image->pid).text);
    image_learn_command(image);
    discover_mappings(tree, image->pid, tid);
}

static void begin_next_image(struct process_tree *tree, uint32_t pid)
{
    tree_take(tree, &(struct event){EVENT_EXEC, pid, pid, time_on(CLOCK_REALTIME),
                                    .name = proc_name(pid).text});
}

bool discover_exec(struct process_tree *tree, uint32_t pid, uint32_t tid)
{
    const struct image *image = tree_process(tree, pid)->image;
    const uint64_t mark = proc_exec_mark(tid);

    if (mark == image->exec_mark || mark == 0)
        return mark == 0 || image->awaits_exec;
    if (!image->awaits_exec)
        begin_next_image(tree, pid);
    learn_program(tree, tree_process(tree, pid)->image, tid);
    return true;
}

void discover_after_loss(struct process_tree *tree)
{
    for (size_t i = 0; i < tree->processes.count; i++) {
        const uint32_t pid = tree->processes.items[i].pid, tid = proc_live_thread(pid);
        const struct image *image = tree->processes.items[i].image;
        if (!image)
            continue;
        if (tid && strcmp(proc_name(pid).text, image->names.name) != 0 &&
            strcmp(proc_name(pid).text, tree_thread_name(tree, pid)) != 0)
            begin_next_image(tree, pid);
        tree->processes.items[i].image->listing = UINT64_MAX; /* events have changed them since */
        discover_mappings(tree, pid, tid);
    }
}

/* The clocks come first, so that no mapping falls between the list and their news. */
int discover_process(struct process_tree *tree, uint32_t pid, uint64_t time_ns)
{
    uint32_t live_tid = 0;

    if (tree_process(tree, pid)->image)
        return 0;
    const int denial = tree->clocks.rings.count > 0 ? 0 : live_memory_try(pid);
    const int error = denial ? denial : attach_threads(tree, pid, &live_tid);
    if (!live_tid)
        return error;
    struct image *image = image_begin(&tree->context, pid, proc_status(pid, "PPid:", 0), time_ns);
    tree_process(tree, pid)->image = image;
    image->perf_map.not_before_s = (uint64_t)proc_start_s(pid) - 1;
    learn_program(tree, image, proc_live_thread(pid));
    return error;
}

static void attach_descendants(struct process_tree *tree, uint32_t root, uint64_t time_ns)
{
    id_array pids = proc_list("/proc"), line = {0};
    ARRAY(struct parentage) all = {0};

    FOR_EACH (pid, &pids) {
        if (*pid != (unsigned)getpid()) /* the process may be our own shell */
            array_push(&all, (struct parentage){*pid, proc_status(*pid, "PPid:", 0)});
    }
    array_push(&line, root);
    for (size_t next = 0; next < line.count && next <= all.count; next++) {
        FOR_EACH (process, &all) {
            if (process->parent_pid != line.items[next])
                continue;
            array_push(&line, process->pid);
            const int error = discover_process(tree, process->pid, time_ns);
            if (error && error != ESRCH)
                image_add_note(tree_process(tree, root)->image, NOTE_FLAW,
                               phrase_of("a child process, %.15s, could not be recorded: %s",
                                         proc_name(process->pid).text, strerror(error))
                                   .text);
        }
    }
    array_free(&pids);
    array_free(&line);
    array_free(&all);
}

int discover(struct process_tree *tree, uint32_t pid, uint64_t time_ns)
{
    const int error = discover_process(tree, pid, time_ns);

    if (!error)
        attach_descendants(tree, pid, time_ns);
    return error;
}
