#include "signal/language/language.h"

#include "signal/base/fault.h"
#include "signal/language/python.h"
#include "signal/language/python_interpreter.h"
#include "signal/language/runtime.h"
#include "signal/state/methods.h"
#include "signal/unwind/modules.h"
#include "signal/unwind/walker.h"

static HOT_DATA const struct runtime *_Atomic attached;

void language_init(void)
{
    modules_tell(python_meet_module);
}

__attribute__((visibility("default"))) const struct method_table *
sampler_attach_runtime(int version, const struct runtime *runtime)
{
    static const struct method_table table = {methods_frame, methods_cache_get, methods_cache_put};

    if (version != RUNTIME_HOOK_VERSION)
        return NULL;
    attached = runtime;
    return &table;
}

bool language_has_agent(void)
{
    return attached != NULL;
}

bool language_agent_is_ready(void)
{
    return attached && attached->is_ready();
}

void language_name_thread(char *name, size_t capacity)
{
    if (attached)
        attached->name_thread(name, capacity);
    if (python_interpreter)
        python_name_thread(current_thread, -1, name, capacity);
}

bool language_name_blocked(struct thread *thread, int memory_file)
{
    char name[THREAD_NAME_BYTES];

    if (!python_interpreter || !python_name_thread(thread, memory_file, name, sizeof name))
        return false;
    thread_set_name(thread, name);
    return true;
}

static uint8_t walk_attached(const struct thread *thread, const ucontext_t *context,
                             struct registers *registers, struct trace *trace)
{
    if (unwind_native(registers, thread->stack, trace))
        return 0;
    if (trace->depth == STACK_MAX_FRAMES)
        return SAMPLE_CUT;

    bool is_cut = false;
    const struct registers *const from = trace->has_generated_code ? registers : NULL;
    trace->has_generated_code = false;
    const int count = attached->walk(context, from, trace->frames + trace->depth,
                                     STACK_MAX_FRAMES - (int)trace->depth, &is_cut);
    if (count == RUNTIME_FAILED)
        return SAMPLE_CUT | SAMPLE_UNWALKED;
    trace->depth += (uint32_t)count;
    trace->walked += 8 * (uint32_t)count; /* each costs about as much as that many of ours */
    return is_cut || count == 0 || trace->depth == STACK_MAX_FRAMES ? SAMPLE_CUT : 0;
}

static HOT uint8_t walk_running(const struct thread *thread, const ucontext_t *context,
                                struct trace *trace)
{
    struct registers registers;

    arch_read_context(context, &registers);
    if (attached && attached->owns_thread())
        return walk_attached(thread, context, &registers, trace);
    if (!python_interpreter) {
        const bool is_whole = unwind(&registers, thread->stack, trace);
        if (!python_interpreter) /* unless this very walk has met it */
            return is_whole ? 0 : SAMPLE_CUT;
    }
    return python_walk(thread, &registers, -1, trace);
}

/* Generated code has no frame pointers here, so the walk is trusted only until it gets there. */
static uint8_t walk_up_to_java(const struct thread *thread, const struct registers *registers,
                               int memory_file, struct trace *trace, uintptr_t *unknown)
{
    uint64_t stack_pointers[TRACE_CAPACITY];
    const bool is_whole = unwind_placing(registers, thread, memory_file, trace, stack_pointers);
    uint32_t native = 0;

    if (trace->depth == 0 || (is_whole && !trace->has_generated_code))
        return is_whole ? 0 : SAMPLE_CUT;
    while (native < trace->depth && frame_module(trace->frames[native]) != MODULE_NONE)
        native++;
    *unknown = stack_pointers[native < trace->depth ? native : native - 1];
    trace->depth = native;
    trace->has_generated_code = false;
    return SAMPLE_CUT | SAMPLE_UNWALKED;
}

static uint8_t walk_blocked(const struct thread *thread, const struct registers *registers,
                            uintptr_t futex, int memory_file, struct trace *trace,
                            uintptr_t *unknown)
{
    if (language_agent_is_ready()) {
        const uint8_t flags = walk_up_to_java(thread, registers, memory_file, trace, unknown);
        if (flags || !python_interpreter)
            return flags;
    }
    if (!python_interpreter) {
        const bool is_whole = unwind_blocked(registers, thread->stack, memory_file, trace);
        if (!python_interpreter)
            return is_whole ? 0 : SAMPLE_CUT;
    }
    return python_walk(thread, registers, memory_file, trace) |
           (python_is_gil(futex) ? SAMPLE_GIL : 0);
}

struct walk_job {
    const struct thread *thread;
    struct trace *trace;
    const ucontext_t *context; /* or NULL for a blocked thread, which has the next four */
    const struct registers *registers;
    uintptr_t futex;
    int memory_file;
    uintptr_t *unknown;
    uint8_t flags;
};

static HOT void run_walk(void *argument)
{
    struct walk_job *const job = argument;

    job->flags = job->context ? walk_running(job->thread, job->context, job->trace)
                              : walk_blocked(job->thread, job->registers, job->futex,
                                             job->memory_file, job->trace, job->unknown);
}

/* The program may have protected what the walker reads, and a JVM trusts frames that are half
 * built. The frames found until the fault stand. */
static HOT uint8_t walk_guarded(struct walk_job *job)
{
    const unsigned pins = modules_own_pins();

    job->trace->depth = job->trace->walked = 0;
    job->trace->has_generated_code = false;
    if (fault_guard(run_walk, job))
        return job->flags;
    unwind_abandon(job->trace);
    while (modules_own_pins() > pins)
        modules_unpin();
    return job->context && attached && attached->owns_thread() ? SAMPLE_CUT | SAMPLE_UNWALKED
                                                               : SAMPLE_CUT;
}

HOT uint8_t language_walk(const struct thread *thread, const ucontext_t *context,
                          struct trace *trace)
{
    return walk_guarded(&(struct walk_job){thread, trace, .context = context});
}

uint8_t language_walk_blocked(const struct thread *thread, const struct registers *registers,
                              uintptr_t futex, int memory_file, struct trace *trace,
                              uintptr_t *unknown)
{
    return walk_guarded(
        &(struct walk_job){thread, trace, NULL, registers, futex, memory_file, .unknown = unknown});
}
