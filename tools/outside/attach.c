#include "outside/attach.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/proc.h"

/* A server that starts a thread for each request always has new ones, but those inherit clocks. */
enum { MOST_PASSES = 4 };

struct lineage {
    uint32_t pid, parent_pid;
};

/* Sets `witness` to a thread that is alive. Threads can be born to one that has no clock yet. */
static int attach_threads(struct family *family, uint32_t pid, uint32_t *witness)
{
    bool has_news = true;
    int error = 0;

    for (int pass = 0; pass < MOST_PASSES && has_news && !error; pass++) {
        id_array tids = proc_list(phrase_of("/proc/%u/task", pid).text);
        has_news = false;
        for (size_t i = 0; i < tids.count && !error; i++) {
            const uint32_t tid = tids.items[i];
            if (!family_add_thread(family, pid, tid))
                continue;
            error = perf_clocks_attach(&family->clocks, tid, START_NOW);
            if (error)
                family_take(family, &(struct event){.kind = EVENT_DEATH, .pid = pid, .tid = tid});
            else if (!*witness)
                *witness = tid;
            has_news |= !error;
            error = error == ESRCH ? 0 : error;
        }
        array_free(&tids);
    }
    return error ? error : *witness ? 0 : ESRCH;
}

/* By a thread, since a process whose first thread has left shows no mappings. */
static void list_mappings(struct family *family, uint32_t pid, uint32_t tid)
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
            family_take(family, &event);
        }
    }
    free(line);
    if (file)
        fclose(file);
}

/* The clocks come first, so that no mapping falls between the list and their news. */
static int attach_process(struct family *family, struct lineage process, uint64_t time_ns)
{
    uint32_t witness = 0;
    const int error = attach_threads(family, process.pid, &witness);

    if (!witness)
        return error;
    struct image *image = image_begin(&family->context, process.pid, process.parent_pid, time_ns);
    family_member(family, process.pid)->image = image;
    snprintf(image->names.name, sizeof image->names.name, "%.15s", proc_name(process.pid).text);
    image->perf_map.not_before_s = (uint64_t)proc_start_s(process.pid) - 1;
    image_learn_command(image);
    list_mappings(family, process.pid, witness);
    return error;
}

static void attach_descendants(struct family *family, uint64_t time_ns)
{
    id_array pids = proc_list("/proc"), line = {0};
    ARRAY(struct lineage) all = {0};

    FOR_EACH (pid, &pids) {
        if (*pid != (unsigned)getpid()) /* the process may be our own shell */
            array_push(&all, (struct lineage){*pid, proc_status(*pid, "PPid:", 0)});
    }
    array_push(&line, family->first_pid);
    for (size_t next = 0; next < line.count && next <= all.count; next++) {
        FOR_EACH (process, &all) {
            if (process->parent_pid != line.items[next])
                continue;
            array_push(&line, process->pid);
            const int error = attach_process(family, *process, time_ns);
            if (error && error != ESRCH)
                image_add_note(family_member(family, family->first_pid)->image, NOTE_FLAW,
                               phrase_of("a child process, %.15s, could not be watched: %s",
                                         proc_name(process->pid).text, strerror(error))
                                   .text);
        }
    }
    array_free(&pids);
    array_free(&line);
    array_free(&all);
}

int attach(struct family *family, uint64_t time_ns)
{
    const struct lineage first = {family->first_pid, proc_status(family->first_pid, "PPid:", 0)};
    const int error = attach_process(family, first, time_ns);

    if (!error)
        attach_descendants(family, time_ns);
    return error;
}
