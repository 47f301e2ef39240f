#include "signal/record/children.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "signal/base/descriptor.h"
#include "signal/base/fork.h"
#include "signal/base/proc.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"

enum { MAX_CHILDREN = 24 };
enum { EMPTY, IN_USE, FULL };

static struct child {
    atomic_int state;
    pid_t pid;
    char program[40];
} children[MAX_CHILDREN];

#define FOR_EACH_CHILD(child)                                                                      \
    for (struct child * (child) = children; (child) < children + MAX_CHILDREN; (child)++)

static bool claim(struct child *child, int state)
{
    return child->state == state && atomic_compare_exchange_strong(&child->state, &state, IN_USE);
}

struct child *children_note(pid_t pid, const char *path)
{
    char program[sizeof children->program];
    struct sink name = TEXT_IN(program);

    for (const char *letter = path; *letter; letter++)
        path = *letter == '/' ? letter + 1 : path;
    text_add(&name, path);
    text_finish(&name);
    FOR_EACH_CHILD (child) {
        if (child->state == FULL && strcmp(child->program, program) == 0)
            return NULL;
    }
    FOR_EACH_CHILD (child) {
        if (claim(child, EMPTY)) {
            child->pid = pid;
            memcpy(child->program, program, name.size + 1);
            child->state = FULL;
            return child;
        }
    }
    return NULL;
}

void children_retract(struct child *child)
{
    if (child && claim(child, FULL))
        child->state = EMPTY;
}

static void note_children_of(pid_t tid)
{
    char list[128], program[32], own[32] = "";

    if (!proc_read("self/task/", tid, "children", list, sizeof list))
        return;
    proc_read("self/task/", tid, "comm", own, sizeof own); /* a child's too, until its exec */
    for (const char *next = list; *next; next++) {
        const pid_t pid = (pid_t)text_read_number(&next, 10);
        if (*next != ' ') /* cut short */
            break;
        if (proc_read("", pid, "comm", program, sizeof program) && strcmp(program, own) != 0)
            children_note(pid, program);
    }
}

/* One read's worth of threads, the oldest: this is only for a hint. */
static void look_through_threads(void *unused)
{
    const long folder = sys(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    _Alignas(struct dirent64) char entries[2048] = "";
    const long size = sys(getdents64, folder, entries, sizeof entries);

    (void)unused;
    sys(close, folder);
    for (long at = 0; at < size;) {
        const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
        note_children_of((pid_t)text_read_number(&(const char *){entry->d_name}, 10));
        at += entry->d_reclen;
    }
}

bool children_exist(void)
{
    siginfo_t info;

    return sys(waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT, NULL) == 0;
}

void children_look_for_unnoted(void)
{
    FOR_EACH_CHILD (child) {
        if (child->state != EMPTY)
            return;
    }
    descriptor_run_privately(look_through_threads, NULL);
}

bool children_take(struct child_record *record)
{
    static char program[sizeof children->program];

    FOR_EACH_CHILD (child) {
        if (claim(child, FULL)) {
            memcpy(program, child->program, sizeof program);
            *record = (struct child_record){(uint64_t)child->pid, bytes_of_text(program)};
            child->state = EMPTY;
            return true;
        }
    }
    return false;
}

uint64_t children_cpu_ns(void)
{
    struct rusage used = {0};

    sys(getrusage, RUSAGE_CHILDREN, &used);
    return (uint64_t)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * NS_PER_S +
           (uint64_t)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * NS_PER_US;
}

static void forget_children(void)
{
    FOR_EACH_CHILD (child) {
        if (child->state != EMPTY)
            child->state = EMPTY;
    }
}

AFTER_FORK(forget_children);
