/* Walks the Java frames of a thread that stands still, in another process's HotSpot JVM: the
 * interpreter's, compiled methods' with what they have inlined, and stubs'. */
#ifndef ATTACH_JAVA_FRAMES_H
#define ATTACH_JAVA_FRAMES_H

#include "attach/java/method_names.h"
#include "hotspot/scopes.h"
#include "signal/state/sample.h"

/* What a place in a compiled method stands for, which never changes. */
struct compiled_place {
    uint32_t compile_id, offset;
    uint32_t first_frame, frame_count;
    bool has_entry; /* of its own in the debug information */
};

struct java_walker {
    struct method_names *names;
    struct code_cache code_cache;
    struct scope_layout scopes;
    struct {
        uintptr_t method, compile_id, original_pc, stubs; /* of an nmethod */
        uintptr_t sp, fp, pc;                             /* of a JavaFrameAnchor */
        uintptr_t anchor;                                 /* of a JavaCallWrapper */
    } at;
    uintptr_t interpreter, interpreter_bytes;
    uintptr_t call_stub_return; /* where a method that native code called returns to */
    TABLE(struct compiled_place) places;
    ARRAY(uint64_t) frames; /* of those */
};

/* Returns false if the JVM does not describe all that is needed, or has yet to make its
 * interpreter. */
bool java_walker_open(struct java_walker *walker, struct method_names *names);

enum java_walk {
    JAVA_WALK_FAILED, /* the frames do not add up, so none is added */
    JAVA_WALK_TRUNCATED,
    JAVA_WALK_COMPLETE,
};

/* These add to the trace. The first starts where the thread left Java code, and the second in
 * generated code: at any instruction if `is_interrupted`, or else at the return from a call. */
enum java_walk java_walk_from_anchor(struct java_walker *walker, uintptr_t anchor,
                                     struct trace *trace);
enum java_walk java_walk_from_code(struct java_walker *walker, const struct registers *registers,
                                   bool is_interrupted, struct trace *trace);

/* The stack pointer there, or 0 if the thread has no Java frames or is in Java code. */
uintptr_t java_anchor_sp(const struct java_walker *walker, uintptr_t anchor);

void java_walker_free(struct java_walker *walker);

#endif
