#include "lifecycle/snapshot.h"

#include "signal/base/proc.h"
#include "signal/base/text.h"
#include "signal/clock/wall.h"
#include "signal/state/notes.h"
#include "signal/unwind/modules.h"
#include "signal/unwind/walker.h"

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

/* The file says "running", or gives the system call, its arguments, SP and PC; see proc(5). */
static enum activity find_activity(pid_t tid, struct registers *registers)
{
    char line[256] = "";

    if (!proc_read("self/task/", tid, "syscall", line, sizeof line))
        return HIDDEN;
    registers->value[REGISTER_PC] = take_last_number(line);
    registers->value[REGISTER_SP] = take_last_number(line);
    registers->known = 1u << REGISTER_PC | 1u << REGISTER_SP;
    return registers->value[REGISTER_PC] ? BLOCKED : RUNNING;
}

/* A thread that hardly runs takes no sample, and so never reads its own name. */
static void refresh_name(struct thread *thread, uint64_t now)
{
    enum { KERNEL_NAME_BYTES = 15 }; /* a runtime may have given it a longer one */
    char name[32] = "";

    if (now < *name_read_at(thread) + 100 * NS_PER_MS ||
        !proc_read("self/task/", thread->tid, "comm", name, sizeof name))
        return;
    *name_read_at(thread) = now;
    if (strncmp(thread->name, name, KERNEL_NAME_BYTES) != 0)
        thread_set_name(thread, name);
}

void snapshot_take(struct thread *thread, uint64_t now, uint64_t cpu, int memory_file)
{
    static struct trace trace;
    struct snapshot snapshot = {.time = now, .cpu = cpu};
    struct registers registers = {0};
    const enum activity activity = find_activity(thread->tid, &registers);

    if (activity == HIDDEN)
        note_raise(NOTE_WAITS_HIDDEN);
    trace.depth = 0;
    if (activity == BLOCKED && modules_pin()) {
        snapshot.is_whole = unwind_blocked(&registers, thread->stack, memory_file, &trace);
        modules_unpin();
    }
    /* If its clock has moved, it woke while we walked. */
    if (activity == BLOCKED ? sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT)) == cpu
                            : activity == HIDDEN && cpu == wall_watch(thread)->cpu_seen) {
        snapshot.trace = &trace;
        refresh_name(thread, snapshot.time);
    }
    if (snapshot.trace || wall_watch(thread)->is_blocked)
        snapshot.ready_ns = proc_schedule(thread->tid).ready_ns;
    wall_note_change(thread, &snapshot);
}
