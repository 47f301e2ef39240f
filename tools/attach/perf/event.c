#include "attach/perf/event.h"

/* The records, as perf_event_open(2) has them. A sample begins with this, and the rest end with it.
 */
struct origin {
    uint32_t pid, tid;
    uint64_t time_ns, id;
};

struct mapping_body {
    uint32_t pid, tid;
    uint64_t start, size, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct name_body {
    uint32_t pid, tid;
    char name[];
};

struct task_body {
    uint32_t pid, parent_pid, tid, parent_tid;
};

static struct thread_state state_from(const struct perf_event_header *record, const uint64_t *words)
{
    const struct bytes chain = {words + 1, *words * sizeof *words};
    words += 1 + *words;
    const uint64_t abi = *words++;
    const bool is_in_kernel =
        (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    struct thread_state state = {.kernel_chain = chain, .flags = is_in_kernel ? SAMPLE_KERNEL : 0};

    if (abi == PERF_SAMPLE_REGS_ABI_64) {
        for (unsigned number = 0; number < REGISTER_COUNT; number++)
            state.registers.value[number] = words[arch_perf_slot(number)];
        state.registers.known = REGISTER_BIT(REGISTER_COUNT) - 1;
        state.flags |= is_in_kernel && arch_perf_shows_fault(words) ? SAMPLE_PAGE_FAULT : 0;
    }
    words += abi == PERF_SAMPLE_REGS_ABI_NONE ? 0 : __builtin_popcountll(PERF_REGISTERS);
    const uint64_t room = *words++;
    if (room > 0)
        state.stack = (struct bytes){words, words[room / sizeof *words]};
    return state;
}

struct event event_decode(const struct perf_event_header *record)
{
    const void *body = record + 1, *end = (const char *)record + record->size;
    const struct origin *origin =
        record->type == PERF_RECORD_SAMPLE ? body : (const struct origin *)end - 1;
    const struct mapping_body *mapping = body;
    const struct name_body *name = body;
    const struct task_body *task = body;
    struct event event = {
        .pid = origin->pid, .tid = origin->tid, .time_ns = origin->time_ns, .clock = origin->id};

    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        event.kind = EVENT_SAMPLE;
        event.sample = state_from(record, (const uint64_t *)(origin + 1));
        break;
    case PERF_RECORD_MMAP2:
        event.kind = EVENT_MAPPING;
        event.mapping = (struct mapped_file){mapping->start, mapping->size, mapping->offset,
                                             mapping->inode, mapping->path};
        break;
    case PERF_RECORD_COMM:
        event.kind = record->misc & PERF_RECORD_MISC_COMM_EXEC ? EVENT_EXEC : EVENT_NAME;
        event.tid = name->tid;
        event.name = name->name;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event.kind = record->type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
        event.pid = task->pid;
        event.tid = task->tid;
        event.parent.pid = task->parent_pid;
        event.parent.tid = task->parent_tid;
        break;
    case PERF_RECORD_LOST:
        event.kind = EVENT_LOSS;
        event.lost = ((const uint64_t *)body)[1];
        break;
    case PERF_RECORD_THROTTLE:
        event.kind = EVENT_THROTTLE;
        break;
    default:
        break;
    }
    return event;
}
