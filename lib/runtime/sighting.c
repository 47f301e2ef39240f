#include "runtime/sighting.h"

#include <fcntl.h>

#include "signal/modules.h"
#include "signal/notes.h"
#include "signal/text.h"
#include "signal/unwind.h"

enum activity { RUNNING, BLOCKED, HIDDEN };

/* Fills in a terminated text, without its newline. */
static bool read_task_file(pid_t tid, const char *name, char *contents, size_t capacity)
{
    char buffer[64];
    struct sink path = TEXT_IN(buffer);

    text_add(&path, "/proc/self/task/");
    text_add_number(&path, (uint64_t)tid, 10, 0);
    text_add(&path, name);
    const long file = sys(openat, AT_FDCWD, text_finish(&path), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const long size = sys(read, file, contents, capacity);
    sys(close, file);
    if (size > 0)
        contents[size - 1] = '\0';
    return size > 0;
}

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

    if (!read_task_file(tid, "/syscall", line, sizeof line))
        return HIDDEN;
    registers->value[REGISTER_PC] = take_last_number(line);
    registers->value[REGISTER_SP] = take_last_number(line);
    registers->known = 1u << REGISTER_PC | 1u << REGISTER_SP;
    return registers->value[REGISTER_PC] ? BLOCKED : RUNNING;
}

/* A thread that hardly runs takes no sample, and so never reads its own name. */
static void refresh_name(struct thread *thread, uint64_t now)
{
    char name[16] = "";

    if (now < thread->name_read_at + 100 * NS_PER_MS ||
        !read_task_file(thread->tid, "/comm", name, sizeof name))
        return;
    thread->name_read_at = now;
    if (strncmp(thread->name, name, sizeof name - 1) != 0)
        memcpy(thread->name, name, sizeof name);
}

void sighting_take(struct thread *thread, uint64_t cpu, int memory_file)
{
    static LARGE_VARIABLE struct trace trace;
    struct sighting sighting = {.time = vdso_time(CLOCK_MONOTONIC), .cpu = cpu};
    struct registers registers = {0};
    const enum activity activity = find_activity(thread->tid, &registers);

    if (activity == HIDDEN)
        note_raise(NOTE_WAITS_HIDDEN);
    trace.depth = 0;
    if (activity == BLOCKED && modules_pin()) {
        sighting.is_whole = unwind_blocked(&registers, thread->stack, memory_file, &trace);
        modules_unpin();
    }
    /* If its clock has moved, it woke while we walked. */
    if (activity == BLOCKED ? sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT)) == cpu
                            : activity == HIDDEN && cpu == thread->watch.cpu_seen) {
        sighting.trace = &trace;
        refresh_name(thread, sighting.time);
    }
    waits_note_change(thread, &sighting);
}
