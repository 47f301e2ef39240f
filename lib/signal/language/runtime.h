/* What a language's runtime offers, so that its frames can join a native stack. CPython and V8 are
 * read where they lie, and a JVM has an agent (lib/jvm). All of it must be signal-safe. If a
 * function faults, it is abandoned and the program goes on. */
#ifndef LANGUAGE_RUNTIME_H
#define LANGUAGE_RUNTIME_H

#include "signal/language/reader.h"
#include "signal/state/sample.h"
#include "signal/unwind/modules/module.h"

/* A stack whose native frames have been walked. */
struct unwound {
    const struct thread *thread;
    const ucontext_t *context;  /* NULL unless it is the calling thread */
    struct registers registers; /* of its innermost frame, or where the walk stopped for an agent */
    uintptr_t futex;            /* what it waits for, or 0 */
    int memory_file;            /* /proc/PID/mem, or -1 for the calling thread */
    struct trace *trace;
    const uint64_t *stack_pointers; /* of each frame */
    uint8_t flags;                  /* enum sample_flag */
    uintptr_t unknown; /* if only the thread itself can give the rest: where that begins */
};

/* Only `add_frames` is needed. */
struct runtime {
    /* Whether this module is the runtime. If so, it fills in the reader's state. */
    bool (*recognize)(struct reader *reader, const struct module *module);

    /* Puts its frames in the trace. Returns whether the native frames have moved, or are gone, so
     * that no other runtime can do the same. */
    bool (*add_frames)(struct reader *reader, struct unwound *stack);

    /* Replaces the name, if the thread has or has had one there, and returns whether it did. For
     * the calling thread, it starts as the kernel's; for another, it starts empty. */
    bool (*name_thread)(struct reader *reader, const struct thread *thread,
                        char name[THREAD_NAME_BYTES]);

    /* For an agent: whether its machine has finished starting, and whether it walks the calling
     * thread from the first frame of generated code on. */
    bool (*is_ready)(void);
    bool (*owns_thread)(void);

    /* Is shown every module, such as the runtime's extensions, perhaps before it is recognized. */
    void (*notice)(struct reader *reader, const struct module *module);
};

/* An agent is a library of its own. */
enum { RUNTIME_HOOK_VERSION = 4 };

/* As in state/methods.h. */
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
