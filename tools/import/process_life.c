#include "import/process_life.h"

#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "settings/duration.h"

enum { STATE_FIELD = 3, THREADS_FIELD = 20, START_FIELD = 22 }; /* of /proc/PID/stat */

static double seconds_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* When the live process with this pid started, in seconds since the epoch; 0 if there is none. */
static double start_of(uint32_t pid)
{
    FILE *file = fopen(phrase_of("/proc/%u/stat", pid).text, "re");
    char line[1024] = "";

    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    const char *field = strrchr(line, ')');
    if (!field || text_starts_with(field, ") X"))
        return 0;
    /* A main thread that has left is a zombie too, but then the process has other threads. */
    const bool is_zombie = text_starts_with(field, ") Z");
    for (int number = STATE_FIELD; field && number <= START_FIELD; number++) {
        field = strchr(field + 1, ' ');
        if (field && number == THREADS_FIELD && is_zombie && strtol(field, NULL, 10) <= 1)
            return 0;
    }
    if (!field)
        return 0;
    return seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) +
           strtod(field, NULL) / (double)sysconf(_SC_CLK_TCK);
}

enum process_state process_look_up(const struct process *process)
{
    char host[HOST_NAME_MAX + 1] = "";

    if (gethostname(host, sizeof host - 1) != 0 || strcmp(host, process->host) != 0)
        return PROCESS_UNKNOWN;
    /* One that started after the last chunk has only been given the same pid. */
    const double start = start_of(process->pid);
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
