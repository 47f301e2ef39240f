#include "attach/discover.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/proc.h"

/* A server that starts a thread for each request always has new ones, but those inherit clocks. */
enum { MOST_PASSES = 4 };

struct parentage {
    uint32_t pid, parent_pid;
};

/* Sets `live_tid` to a thread that is alive. Threads can be started by one that has no clock yet.
 */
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
static void list_mappings(struct process_tree *tree, uint32_t pid, uint32_t tid)
{
    FILE *file = proc_open(tid, "maps");
    char *line = NULL, access[5];
    size_t room = 0;

    while (file && getline(&line, &room, file) > 0) {
        struct event event = {.kind = EVENT_MAPPING, .pid = pid, .tid = tid};
        struct mapped_file *mapping = &event.mapping;
        uint64_t end;
        int path = 0;
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                   &mapping->start, &end, access, &mapping->offset, &mapping->inode, &path) == 5 &&
            access[2] == 'x') {
            mapping->size = end - mapping->start;
            mapping->path = line + path;
            tree_take(tree, &event);
        }
    }
    free(line);
    if (file)
        fclose(file);
}

/* The clocks come first, so that no mapping falls between the list and their news. */
static int attach_process(struct process_tree *tree, struct parentage process, uint64_t time_ns)
{
    uint32_t live_tid = 0;
    const int error = attach_threads(tree, process.pid, &live_tid);

    if (!live_tid)
        return error;
    struct image *image = image_begin(&tree->context, process.pid, process.parent_pid, time_ns);
    tree_process(tree, process.pid)->image = image;
    snprintf(image->names.name, sizeof image->names.name, "%.15s", proc_name(process.pid).text);
    image->perf_map.not_before_s = (uint64_t)proc_start_s(process.pid) - 1;
    image_learn_command(image);
    list_mappings(tree, process.pid, live_tid);
    return error;
}

static void attach_descendants(struct process_tree *tree, uint64_t time_ns)
{
    id_array pids = proc_list("/proc"), line = {0};
    ARRAY(struct parentage) all = {0};

    FOR_EACH (pid, &pids) {
        if (*pid != (unsigned)getpid()) /* the process may be our own shell */
            array_push(&all, (struct parentage){*pid, proc_status(*pid, "PPid:", 0)});
    }
    array_push(&line, tree->first_pid);
    for (size_t next = 0; next < line.count && next <= all.count; next++) {
        FOR_EACH (process, &all) {
            if (process->parent_pid != line.items[next])
                continue;
            array_push(&line, process->pid);
            const int error = attach_process(tree, *process, time_ns);
            if (error && error != ESRCH)
                image_add_note(tree_process(tree, tree->first_pid)->image, NOTE_FLAW,
                               phrase_of("a child process, %.15s, could not be watched: %s",
                                         proc_name(process->pid).text, strerror(error))
                                   .text);
        }
    }
    array_free(&pids);
    array_free(&line);
    array_free(&all);
}

int discover(struct process_tree *tree, uint64_t time_ns)
{
    const struct parentage first = {tree->first_pid, proc_status(tree->first_pid, "PPid:", 0)};
    const int error = attach_process(tree, first, time_ns);

    if (!error)
        attach_descendants(tree, time_ns);
    return error;
}
