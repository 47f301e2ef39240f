/* The one hook for a virtual machine's agent, such as lib/jvm. With none attached, it costs a test
 * of one pointer. Everything here is signal-safe, and so must the agent's functions be. */
#ifndef SIGNAL_MANAGED_H
#define SIGNAL_MANAGED_H

#include "signal/unwind.h"

enum { MANAGED_HOOK_VERSION = 1, MANAGED_FAILED = -1 };

struct managed_runtime {
    /* Whether the calling thread may have the machine's frames. */
    bool (*owns_thread)(void);

    /* Gives the thread's MODULE_MANAGED frames, innermost first: their number, or MANAGED_FAILED.
     * `from` is its innermost frame of generated code, if that is known, with SP, FP and PC. If
     * this function faults, it is abandoned and the program goes on. */
    int (*walk)(const ucontext_t *context, const struct registers *from, uint64_t *frames,
                int capacity);

    struct method_record (*describe)(uint32_t method);

    /* May replace the kernel's name for the calling thread, which has at most 15 bytes. */
    void (*name_thread)(char *name, size_t capacity);
};

/* The agent looks this up by name. It refuses an agent built for another version. */
bool sampler_attach_runtime(int version, const struct managed_runtime *runtime);

extern const struct managed_runtime *_Atomic managed_runtime;

/* Walks a thread that the runtime owns, and returns the sample's flags. */
uint8_t managed_unwind(const ucontext_t *context, struct address_range stack, struct trace *trace);

/* For the handler of a fault. Does not return if the fault was in the agent's walk. */
void managed_catch_fault(const siginfo_t *info);

#endif
