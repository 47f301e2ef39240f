/* What a language's runtime offers, so that its frames can join a stack. lib/jvm is one. All of
 * its functions must be signal-safe. */
#ifndef LANGUAGE_RUNTIME_H
#define LANGUAGE_RUNTIME_H

#include "arch/arch.h"
#include "format/records.h"

enum { RUNTIME_HOOK_VERSION = 4, RUNTIME_FAILED = -1 };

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

    /* May replace the kernel's name for the calling thread, which has at most 15 bytes. */
    void (*name_thread)(char *name, size_t capacity);
};

/* state/methods.h, for an agent, which is a library of its own. */
struct method_table {
    uint64_t (*frame)(const struct method_record *method, int64_t line);
    uint64_t (*cache_get)(uint64_t key);
    void (*cache_put)(uint64_t key, uint64_t value);
};

/* The agent looks this up by name. It gives NULL to an agent built for another version. */
const struct method_table *sampler_attach_runtime(int version, const struct runtime *runtime);

/* The library looks this up in the agent, and calls it on a Java thread with that one's JNIEnv. */
enum joining { JOIN_DONE, JOIN_LATER, JOIN_FAILED, JOIN_UNKNOWN_JVM };
enum joining sampler_join_jvm(const void *code_of_jvm, void *environment);

#endif
