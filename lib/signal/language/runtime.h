/* What a language's runtime offers, so that its frames can join a stack. lib/jvm is one. All of
 * its functions must be signal-safe. */
#ifndef LANGUAGE_RUNTIME_H
#define LANGUAGE_RUNTIME_H

#include "arch/arch.h"
#include "format/records.h"

enum { RUNTIME_HOOK_VERSION = 3, RUNTIME_FAILED = -1 };

struct runtime {
    /* Whether the machine has finished starting. */
    bool (*is_ready)(void);

    /* Whether the calling thread may have the machine's frames. */
    bool (*owns_thread)(void);

    /* Gives the thread's MODULE_MANAGED frames, innermost first: their number, or RUNTIME_FAILED.
     * `from` is its innermost frame of generated code, if that is known, with SP, FP and PC. If
     * this function faults, it is abandoned and the program goes on. It sets `is_cut` if it knows
     * that there are more. */
    int (*walk)(const ucontext_t *context, const struct registers *from, uint64_t *frames,
                int capacity, bool *is_cut);

    /* The ids are below 2^31. */
    struct method_record (*describe)(uint32_t method);

    /* May replace the kernel's name for the calling thread, which has at most 15 bytes. */
    void (*name_thread)(char *name, size_t capacity);
};

/* The agent looks this up by name. It refuses an agent built for another version. */
bool sampler_attach_runtime(int version, const struct runtime *runtime);

/* The library looks this up in the agent, and calls it on a Java thread with that one's JNIEnv. */
enum joining { JOIN_DONE, JOIN_LATER, JOIN_FAILED };
enum joining sampler_join_jvm(void *environment);

#endif
