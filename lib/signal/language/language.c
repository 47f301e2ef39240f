#include "signal/language/language.h"

#include "signal/language/runtime.h"
#include "signal/record/writer.h"
#include "signal/unwind/walker.h"

static const struct runtime *_Atomic attached;

static SIGNAL_SAFE_TLS void **volatile landing;

__attribute__((visibility("default"))) bool sampler_attach_runtime(int version,
                                                                   const struct runtime *runtime)
{
    if (version != RUNTIME_HOOK_VERSION)
        return false;
    writer_describe_methods_with(runtime->describe);
    attached = runtime;
    return true;
}

void language_name_thread(char *name, size_t capacity)
{
    if (attached)
        attached->name_thread(name, capacity);
}

void language_catch_fault(int number, const siginfo_t *info)
{
    if (landing && (number == SIGSEGV || number == SIGBUS) && info && info->si_code > 0)
        __builtin_longjmp(landing, 1);
}

/* The machine reads frames that may be half built, and trusts them more than it should. */
static __attribute__((noinline)) int walk_guarded(const ucontext_t *context,
                                                  const struct registers *from, struct trace *trace)
{
    void *jump_buffer[5];

    if (__builtin_setjmp(jump_buffer))
        return RUNTIME_FAILED;
    landing = jump_buffer;
    sys_change_mask(SIG_UNBLOCK, SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS));
    return attached->walk(context, from, trace->frames + trace->depth,
                          STACK_MAX_FRAMES - (int)trace->depth);
}

uint8_t language_walk(const struct thread *thread, const ucontext_t *context, struct trace *trace)
{
    struct registers registers;

    arch_read_context(context, &registers);
    if (!attached || !attached->owns_thread())
        return unwind(&registers, thread->stack, trace) ? 0 : SAMPLE_CUT;
    if (unwind_native(&registers, thread->stack, trace))
        return 0;
    if (trace->depth == STACK_MAX_FRAMES)
        return SAMPLE_CUT;

    const int count = walk_guarded(context, trace->has_generated_code ? &registers : NULL, trace);
    sys_block_signals();
    landing = NULL;
    trace->has_generated_code = false;
    if (count == RUNTIME_FAILED)
        return SAMPLE_CUT | SAMPLE_UNWALKED;
    trace->depth += (uint32_t)count;
    trace->walked += 8 * (uint32_t)count; /* each costs about as much as that many of ours */
    return count == 0 || trace->depth == STACK_MAX_FRAMES ? SAMPLE_CUT : 0;
}
