#include "lifecycle/snapshot.h"

#include "signal/base/proc.h"
#include "signal/base/text.h"
#include "signal/clock/wall.h"
#include "signal/language/language.h"
#include "signal/state/notes.h"
#include "signal/unwind/modules.h"

THREAD_PART(uint64_t, name_read_at);

enum activity { RUNNING, BLOCKED, HIDDEN };

static uint64_t take_last_number(char *line)
{
    char *space = strrchr(line, ' ');

    if (!space)
        return 0;
    *space = '\0';
    return text_read_number(&(const char *){space + strlen(" 0x")}, 16);
}

static uintptr_t futex_in(const char *line)
{
    if (text_read_number(&line, 10) != SYS_futex || memcmp(line, " 0x", strlen(" 0x")) != 0)
        return 0;
    return text_read_number(&(const char *){line + strlen(" 0x")}, 16);
}

/* The file says "running", or gives the system call, its arguments, SP and PC; see proc(5). */
static enum activity find_activity(pid_t tid, struct registers *registers, uintptr_t *futex)
{
    char line[256] = "";

    if (!proc_read("self/task/", tid, "syscall", line, sizeof line))
        return HIDDEN;
    *futex = futex_in(line);
    registers->value[REGISTER_PC] = take_last_number(line);
    registers->value[REGISTER_SP] = take_last_number(line);
    registers->known = REGISTER_BIT(REGISTER_PC) | REGISTER_BIT(REGISTER_SP);
    return registers->value[REGISTER_PC] ? BLOCKED : RUNNING;
}

/* A thread that hardly runs takes no sample, and so never reads its own name. */
static void refresh_name(struct thread *thread, uint64_t now, int memory_file)
{
    enum { KERNEL_NAME_BYTES = 15 }; /* a runtime may have given it a longer one */
    char name[32] = "";

    if (language_name_blocked(thread, memory_file) ||
        now < *name_read_at(thread) + 100 * NS_PER_MS ||
        !proc_read("self/task/", thread->tid, "comm", name, sizeof name))
        return;
    *name_read_at(thread) = now;
    if (strncmp(thread->name, name, KERNEL_NAME_BYTES) != 0)
        thread_set_name(thread, name);
}

void snapshot_take(struct thread *thread, uint64_t now, uint64_t cpu, int memory_file)
{
    static struct trace trace;
    struct snapshot snapshot = {.time = now, .cpu = cpu, .flags = SAMPLE_CUT};
    struct registers registers = {0};
    uintptr_t futex = 0;
    const enum activity activity = find_activity(thread->tid, &registers, &futex);

    if (activity == HIDDEN)
        note_raise(NOTE_WAITS_HIDDEN);
    trace.depth = 0;
    if (activity == BLOCKED && modules_pin()) {
        snapshot.flags = language_walk_blocked(thread, &registers, futex, memory_file, &trace);
        modules_unpin();
    }
    /* If its clock has moved, it woke while we walked. */
    if (activity == BLOCKED ? sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT)) == cpu
                            : activity == HIDDEN && cpu == wall_watch(thread)->cpu_seen) {
        snapshot.trace = &trace;
        refresh_name(thread, snapshot.time, memory_file);
    }
    if (snapshot.trace || wall_watch(thread)->is_blocked)
        snapshot.ready_ns = proc_schedule(thread->tid).ready_ns;
    wall_note_change(thread, &snapshot);
}
