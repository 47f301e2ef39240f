#include "import/process_life.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/proc.h"
#include "settings/duration.h"

enum process_state process_look_up(const struct process *process)
{
    char host[HOST_NAME_MAX + 1] = "";

    if (gethostname(host, sizeof host - 1) != 0 || strcmp(host, process->host) != 0)
        return PROCESS_UNKNOWN;
    /* One that started after the last chunk has only been given the same pid. */
    const double start = proc_start_s(process->pid);
    return start > 0 && start < (double)process->end_ns / NS_PER_S + 1 ? PROCESS_RUNNING
                                                                       : PROCESS_VANISHED;
}

static int by_pid_then_start(const void *a, const void *b, void *all)
{
    const struct process *first = (struct process *)all + *(const unsigned *)a;
    const struct process *second = (struct process *)all + *(const unsigned *)b;

    if (first->host != second->host)
        return strcmp(first->host, second->host);
    if (first->pid != second->pid)
        return ORDER(first->pid, second->pid);
    return ORDER(first->start_ns, second->start_ns);
}

void process_link_execs(struct profile *profile)
{
    struct process *processes = profile->processes.items;
    id_array order = {0};

    for (unsigned id = 1; id < profile->processes.count; id++)
        array_push(&order, id);
    array_sort(&order, by_pid_then_start, processes);
    for (size_t i = 1; i < order.count; i++) {
        struct process *old = &processes[order.items[i - 1]], *new = &processes[order.items[i]];
        if (old->state == PROCESS_ENDED && old->ending.how == ENDED_BY_EXEC &&
            old->host == new->host && old->pid == new->pid) {
            old->after_exec = order.items[i];
            new->before_exec = order.items[i - 1];
        }
    }
    array_free(&order);
}
