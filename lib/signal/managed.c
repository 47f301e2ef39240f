#include "signal/managed.h"

#include "signal/sys.h"

const struct managed_runtime *_Atomic managed_runtime;

static SIGNAL_SAFE_TLS void **volatile landing;

__attribute__((visibility("default"))) bool
sampler_attach_runtime(int version, const struct managed_runtime *runtime)
{
    if (version == MANAGED_HOOK_VERSION)
        managed_runtime = runtime;
    return version == MANAGED_HOOK_VERSION;
}

void managed_catch_fault(const siginfo_t *info)
{
    if (landing && info && info->si_code > 0)
        __builtin_longjmp(landing, 1);
}

/* The machine reads frames that may be half built, and trusts them more than it should. */
static __attribute__((noinline)) int walk_guarded(const ucontext_t *context,
                                                  const struct registers *from, struct trace *trace)
{
    void *jump_buffer[5];

    if (__builtin_setjmp(jump_buffer))
        return MANAGED_FAILED;
    landing = jump_buffer;
    sys_change_mask(SIG_UNBLOCK, SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS));
    return managed_runtime->walk(context, from, trace->frames + trace->depth,
                                 STACK_MAX_FRAMES - (int)trace->depth);
}

uint8_t managed_unwind(const ucontext_t *context, struct address_range stack, struct trace *trace)
{
    struct registers registers;

    arch_read_context(context, &registers);
    if (unwind_native(&registers, stack, trace))
        return 0;
    if (trace->depth == STACK_MAX_FRAMES)
        return SAMPLE_CUT;

    const int count = walk_guarded(context, trace->has_generated_code ? &registers : NULL, trace);
    sys_block_signals();
    landing = NULL;
    trace->has_generated_code = false;
    if (count == MANAGED_FAILED)
        return SAMPLE_CUT | SAMPLE_UNWALKED;
    trace->depth += (uint32_t)count;
    trace->walked += 8 * (uint32_t)count; /* each costs about as much as that many of ours */
    return count == 0 || trace->depth == STACK_MAX_FRAMES ? SAMPLE_CUT : 0;
}
