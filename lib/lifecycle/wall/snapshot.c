#include "lifecycle/wall/snapshot.h"

#include "signal/base/proc.h"
#include "signal/base/text.h"
#include "signal/clock/wall.h"
#include "signal/language/language.h"
#include "signal/sample/stack_request.h"
#include "signal/state/notes.h"
#include "signal/unwind/modules/modules.h"

THREAD_PART(uint64_t, name_read_at);
THREAD_PART(bool, was_taken_with_agent);

enum activity { RUNNING, BLOCKED, HIDDEN };

static uint64_t take_last_number(char *line)
{
    char *space = strrchr(line, ' ');

    if (!space)
        return 0;
    *space = '\0';
    return text_read_number(&(const char *){space + strlen(" 0x")}, 16);
}

struct call {
    long number;     /* -1 for a wait that is in none */
    uintptr_t futex; /* what it waits for, or 0 */
};

static struct call call_in(const char *line)
{
    if (*line == '-')
        return (struct call){-1, 0};
    const long number = (long)text_read_number(&line, 10);
    const bool is_futex = number == SYS_futex && memcmp(line, " 0x", strlen(" 0x")) == 0;
    return (struct call){
        number, is_futex ? text_read_number(&(const char *){line + strlen(" 0x")}, 16) : 0};
}

/* The file says "running", or gives the system call, its arguments, SP and PC; see proc(5). */
static enum activity find_activity(const struct thread *thread, struct registers *registers,
                                   struct call *call)
{
    char line[256] = "";

    if (!proc_read("self/task/", thread->tid, "syscall", line, sizeof line))
        return HIDDEN;
    *call = call_in(line);
    registers->value[REGISTER_PC] = take_last_number(line);
    registers->value[REGISTER_SP] = take_last_number(line);
    registers->known = REGISTER_BIT(REGISTER_PC) | REGISTER_BIT(REGISTER_SP);
    /* A wait in our own handler, as for its helper thread, is none of the program's. */
    if (range_holds(thread->own_stack, registers->value[REGISTER_SP]))
        return RUNNING;
    return registers->value[REGISTER_PC] ? BLOCKED : RUNNING;
}

/* A thread that hardly runs takes no sample, and so never reads its own name. */
static void refresh_name(struct thread *thread, uint64_t now, int memory_file)
{
    char name[THREAD_NAME_BYTES] = "";

    if (language_name_thread(thread, memory_file, name)) {
        *name_read_at(thread) = now;
        thread_set_name(thread, name);
        return;
    }
    if (now < *name_read_at(thread) + 100 * NS_PER_MS)
        return;
    *name_read_at(thread) = now;
    if (proc_read("self/task/", thread->tid, "comm", name, sizeof name) &&
        strncmp(thread->name, name, KERNEL_NAME_LENGTH) != 0)
        thread_set_name(thread, name);
}

void snapshot_catch_up_on_name(struct thread *thread, uint64_t now, int memory_file)
{
    if (*name_read_at(thread) < wall_watch(thread)->ran_at)
        refresh_name(thread, now, memory_file);
}

bool snapshot_is_outdated(const struct thread *thread)
{
    return !*was_taken_with_agent(thread) && language_agent_is_ready();
}

void snapshot_take(struct thread *thread, uint64_t now, uint64_t cpu, int memory_file)
{
    static BULKY struct trace trace;
    struct snapshot snapshot = {.time = now, .cpu = cpu, .flags = SAMPLE_TRUNCATED};
    struct registers registers = {0};
    struct call call = {0};
    uintptr_t unknown = 0;
    const enum activity activity = find_activity(thread, &registers, &call);

    if (activity == HIDDEN)
        note_raise(NOTE_WAITS_HIDDEN);
    *was_taken_with_agent(thread) = language_agent_is_ready();
    trace.depth = 0;
    if (activity == BLOCKED && modules_pin()) {
        snapshot.flags =
            language_walk_blocked(thread, &registers, call.futex, memory_file, &trace, &unknown);
        modules_unpin();
    }
    if (unknown)
        snapshot.fingerprint =
            stack_request_prepare(thread, call.number, registers.value[REGISTER_SP], unknown);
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
