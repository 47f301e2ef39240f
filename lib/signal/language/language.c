#include "signal/language/language.h"

#include "signal/base/fault.h"
#include "signal/base/fork.h"
#include "signal/base/lock.h"
#include "signal/language/python.h"
#include "signal/language/v8.h"
#include "signal/state/methods.h"
#include "signal/unwind/modules/modules.h"
#include "signal/unwind/own_target.h"
#include "signal/unwind/walker.h"

static struct cpython python;
static struct v8 v8;

/* In the order in which they are asked, after the agent. Of two copies of one, only the first
 * counts. */
static struct slot {
    const struct runtime *_Atomic runtime;
    void *state;
    _Atomic uint32_t module; /* once it is recognized; an agent has none */
} slots[] = {[1] = {&v8_runtime, &v8, 0}, {&python_runtime, &python, 0}};

#define AGENT (slots[0].runtime)
#define SLOTS_END (slots + sizeof slots / sizeof *slots)

static HOT_DATA atomic_bool has_runtime;
static HOT_DATA atomic_uint modules_examined;
static struct lock examining;

EXPORTED const struct method_table *sampler_attach_runtime(int version,
                                                           const struct runtime *runtime)
{
    static const struct method_table table = {methods_frame, methods_cache_get, methods_cache_put};

    if (version != RUNTIME_HOOK_VERSION)
        return NULL;
    AGENT = runtime;
    has_runtime = true;
    return &table;
}

bool language_has_agent(void)
{
    return AGENT != NULL;
}

bool language_agent_is_ready(void)
{
    return AGENT && AGENT->is_ready();
}

static void begin_reading(struct reader *reader, const struct slot *slot,
                          const struct module *module, int memory_file)
{
    memory_init(&reader->memory, memory_file);
    reader->module = module->id;
    reader->bias = module->bias;
    reader->state = slot->state;
    reader->find_block = NULL;
    reader->window = (struct address_range){0, 0};
}

static void forget_other_threads(void)
{
    lock_release(&examining);
}

AFTER_FORK(forget_other_threads);

/* Looks for runtimes among the modules that walks have met since it last did. */
static void examine_modules(void *unused)
{
    struct module module;
    struct reader reader;

    (void)unused;
    if (!modules_pin())
        return;
    while (modules_was_met(modules_examined + 1)) {
        const bool is_loaded = modules_find_by_id(++modules_examined, &module);
        for (struct slot *slot = slots + 1; is_loaded && slot < SLOTS_END; slot++) {
            begin_reading(&reader, slot, &module, -1);
            if (slot->runtime->notice)
                slot->runtime->notice(&reader, &module);
            if (!slot->module && slot->runtime->recognize(&reader, &module)) {
                slot->module = module.id;
                has_runtime = true;
            }
        }
    }
    modules_unpin();
}

/* Whether the runtime can be asked about that thread. If so, it stays loaded until `leave`. */
static bool enter(struct reader *reader, const struct slot *slot, const struct thread *thread,
                  int memory_file)
{
    struct module module = {0};

    if (slot == slots) {
        begin_reading(reader, slot, &module, memory_file);
        return AGENT != NULL;
    }
    if (!slot->module || (thread != current_thread && memory_file < 0) || !modules_pin())
        return false;
    if (!modules_find_by_id(slot->module, &module)) {
        modules_unpin();
        return false;
    }
    begin_reading(reader, slot, &module, memory_file);
    return true;
}

static void leave(const struct reader *reader)
{
    if (reader->module)
        modules_unpin();
}

bool language_name_thread(const struct thread *thread, int memory_file,
                          char name[THREAD_NAME_BYTES])
{
    struct reader reader;
    bool is_named = false;

    for (const struct slot *slot = slots; has_runtime && slot < SLOTS_END; slot++) {
        if (slot->runtime && slot->runtime->name_thread &&
            enter(&reader, slot, thread, memory_file)) {
            is_named |= slot->runtime->name_thread(&reader, thread, name);
            leave(&reader);
        }
    }
    return is_named;
}

static bool may_have_frames_of(const struct slot *slot, const struct unwound *stack)
{
    const uint32_t module = slot->module;

    for (uint32_t i = 0; module && i < stack->trace->depth; i++) {
        if (frame_module(stack->trace->frames[i]) == module)
            return true;
    }
    return !module || stack->flags & SAMPLE_TRUNCATED;
}

static bool add_frames_of(const struct slot *slot, struct unwound *stack)
{
    const uintptr_t sp = stack->registers.value[REGISTER_SP];
    struct reader reader;

    if (!may_have_frames_of(slot, stack) ||
        !enter(&reader, slot, stack->thread, stack->memory_file))
        return false;
    if (range_holds(stack->thread->stack, sp))
        reader.memory.safe = (struct address_range){sp, stack->thread->stack.high};
    /* CPython's frames lead to dozens of pages, which seldom go away. To ask the kernel about each
     * would be most of a sample's cost. */
    reader.memory.trusts_earlier_walks =
        slot->state == &python && stack->memory_file < 0 && fault_would_be_caught();
    const bool is_final = slot->runtime->add_frames(&reader, stack);
    leave(&reader);
    return is_final;
}

static HOT void walk_to_end(struct unwound *stack, const struct unwind_extras *extras)
{
    struct own_target target;

    if (unwind(own_target_of(&target, stack->thread, stack->memory_file), &stack->registers,
               stack->trace, extras))
        stack->flags = 0;
}

static HOT void walk_natively(void *argument)
{
    walk_to_end(argument, NULL);
}

static void walk_with_runtimes(void *argument)
{
    struct unwound *const stack = argument;
    uint64_t stack_pointers[TRACE_CAPACITY];
    const bool is_for_agent = stack->context && AGENT && AGENT->owns_thread();

    stack->flags = SAMPLE_TRUNCATED;
    walk_to_end(stack,
                &(struct unwind_extras){stack_pointers, is_for_agent ? &stack->registers : NULL});
    stack->stack_pointers = stack_pointers;
    for (const struct slot *slot = language_agent_is_ready() ? slots : slots + 1;
         slot < (is_for_agent ? slots + 1 : SLOTS_END); slot++) {
        if (add_frames_of(slot, stack))
            break;
    }
    stack->stack_pointers = NULL;
}

/* The program may have protected what a job reads, and a JVM trusts frames that are half built. The
 * native frames found until the fault stand. */
static HOT bool run_guarded(void (*job)(void *), struct unwound *stack)
{
    const unsigned pins = modules_own_pins();
    struct trace *const trace = stack->trace;

    if (fault_guard(job, stack))
        return true;
    unwind_abandon(trace);
    while (modules_own_pins() > pins)
        modules_unpin();
    for (uint32_t i = 0; i < trace->depth; i++) {
        if (frame_module(trace->frames[i]) == MODULE_MANAGED) /* it may have no method yet */
            trace->depth = i;
    }
    stack->flags |= SAMPLE_TRUNCATED;
    return false;
}

static void walk_again(struct unwound *stack)
{
    if (stack->context)
        arch_read_context(stack->context, &stack->registers);
    run_guarded(walk_with_runtimes, stack);
}

static HOT uint8_t walk(struct unwound *stack)
{
    stack->flags = SAMPLE_TRUNCATED;
    stack->trace->depth = stack->trace->walked = 0;
    stack->trace->has_generated_code = false;
    if (!run_guarded(has_runtime ? walk_with_runtimes : walk_natively, stack) && memory_doubt_all())
        walk_again(stack);
    if (modules_examined == modules_met() || !lock_try(&examining))
        return stack->flags;

    /* What that walk has met may change how it should have gone. */
    run_guarded(examine_modules, stack);
    lock_release(&examining);
    if (has_runtime)
        walk_again(stack);
    return stack->flags;
}

HOT uint8_t language_walk(const struct thread *thread, const ucontext_t *context,
                          struct trace *trace)
{
    struct unwound stack = {thread, context, .memory_file = -1, .trace = trace};

    arch_read_context(context, &stack.registers);
    return walk(&stack);
}

uint8_t language_walk_blocked(const struct thread *thread, const struct registers *registers,
                              uintptr_t futex, int memory_file, struct trace *trace,
                              uintptr_t *unknown)
{
    struct unwound stack = {thread, NULL, *registers, futex, memory_file, .trace = trace};
    const uint8_t flags = walk(&stack);

    *unknown = stack.unknown;
    return flags;
}
