/* The CPython of another process, read with the library's own code. All of it needs live_memory.h's
 * file to be open. All zeros is a process with none. */
#ifndef ATTACH_INTERPRETER_H
#define ATTACH_INTERPRETER_H

#include "attach/stacks/walk.h"

struct python_thread {
    uint32_t tid;
    struct thread *thread;
};

struct interpreter {
    struct cpython *python; /* or NULL */
    uint32_t module;
    uint64_t bias;
    bool is_unknown; /* there is one, of a version or a build that cannot be read */
    TABLE(struct python_thread) threads;
};

/* After the regions have changed. */
void interpreter_find(struct interpreter *interpreter, const struct address_space *space, int file);

/* Finds the thread in the interpreter's list ahead of time. For many threads, one after another,
 * the list is then read only once. */
void interpreter_locate(struct interpreter *interpreter, int file, uint32_t tid);

/* Puts the thread's Python frames among those of the last walk_live, and gives its Python name if
 * it has one. `futex` is what it waits for, or 0. */
void interpreter_add_frames(struct interpreter *interpreter, int file, uint32_t tid, uint64_t futex,
                            struct walked_stack *stack, char name[static THREAD_NAME_BYTES]);

/* For a MODULE_MANAGED frame of any process. */
struct method_record interpreter_describe(uint32_t method);

void interpreter_free(struct interpreter *interpreter);

#endif
