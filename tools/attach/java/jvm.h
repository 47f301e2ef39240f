/* The HotSpot JVM of another process. Its frames are read from its memory, by the tables that it
 * keeps for debuggers, so nothing runs in it and nothing that is read can hurt it. All but the
 * first function need live_memory.h's file to be open. All zeros is a process with none. */
#ifndef ATTACH_JAVA_JVM_H
#define ATTACH_JAVA_JVM_H

#include "attach/stacks/walk.h"

struct jvm {
    uint64_t library; /* an address in its code, or 0 */
    uint32_t lessons; /* how often jvm_prepare has learnt something */
    struct jvm_reader *reader;
};

/* After the regions have changed. */
void jvm_find(struct jvm *jvm, const struct address_space *space);

/* Learns what a walk needs, if that is due. It takes milliseconds, so no thread should be paused.
 * Returns whether it has learnt something, so that earlier walks are out of date. For a recording,
 * it also turns on -XX:+DebugNonSafepoints unless that is set, as the agent does: the only byte
 * that is ever written. */
bool jvm_prepare(struct jvm *jvm, const struct address_space *space, bool is_recording);

/* As walk_live, with the thread's Java frames, and its Java name in place of the kernel's. Returns
 * false, and does nothing, unless there is a JVM that is prepared. */
bool jvm_walk(struct jvm *jvm, struct address_space *space, uint32_t tid,
              const struct registers *registers, struct walked_stack *stack,
              char name[static THREAD_NAME_BYTES]);

/* There is one, of a kind or a version that cannot be read. */
bool jvm_is_unknown(const struct jvm *jvm);

/* It may have code that was compiled without that option. */
bool jvm_has_coarse_code(const struct jvm *jvm);

void jvm_free(struct jvm *jvm);

#endif
