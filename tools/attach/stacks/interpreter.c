#include "attach/stacks/interpreter.h"

#include <unistd.h>

#include "attach/stacks/live_memory.h"
#include "signal/language/python.h"
#include "signal/language/python_threads.h"
#include "signal/state/methods.h"
#include "signal/unwind/modules/exports.h"

_Static_assert((int)LIVE_BLOCK_BYTES == READER_BLOCK_BYTES, "the reader is lent our blocks");

/* No thread of ours is one that the runtime's code is asked about. */
SIGNAL_SAFE_TLS struct thread *current_thread;

static void begin_reading(struct reader *reader, const struct interpreter *interpreter, int file)
{
    *reader = (struct reader){.memory.file = file,
                              .find_block = live_memory_block,
                              .module = interpreter->module,
                              .bias = interpreter->bias,
                              .python = interpreter->python};
}

void interpreter_find(struct interpreter *interpreter, const struct address_space *space, int file)
{
    FOR_EACH (region, &space->regions) {
        if (!region->binary)
            continue;
        const struct module module = walk_module_of(region);
        if (interpreter->python && interpreter->module == module.id &&
            interpreter->bias == module.bias)
            return;
        if (!module_export(&module, "PyEval_EvalFrameEx").high)
            continue;
        struct reader reader;
        interpreter_free(interpreter);
        *interpreter = (struct interpreter){.python = allocate(1, sizeof(struct cpython)),
                                            .module = module.id,
                                            .bias = module.bias};
        begin_reading(&reader, interpreter, file);
        if (!python_runtime.recognize(&reader, &module)) {
            interpreter_free(interpreter);
            interpreter->is_unknown = true;
        }
        return;
    }
    interpreter_free(interpreter);
}

/* glibc tells the kernel of a list in each thread's descriptor, which is its pthread_t. */
static uintptr_t pthread_of(uint32_t tid)
{
    uintptr_t list = 0;
    size_t size;

    syscall(SYS_get_robust_list, tid, &list, &size);
    return list ? list - ROBUST_LIST_OFFSET : 0;
}

static struct thread *thread_of(struct interpreter *interpreter, uint32_t tid)
{
    const uint32_t id =
        table_intern(&interpreter->threads, &(struct python_thread){.tid = tid}, tid);
    struct thread **thread = &interpreter->threads.items[id].thread;

    if (!*thread)
        *thread =
            allocate(1, sizeof **thread + (size_t)(__stop_thread_parts - __start_thread_parts));
    (*thread)->tid = (pid_t)tid;
    (*thread)->id = pthread_of(tid);
    return *thread;
}

void interpreter_locate(struct interpreter *interpreter, int file, uint32_t tid)
{
    struct reader reader;

    if (!interpreter->python)
        return;
    begin_reading(&reader, interpreter, file);
    python_thread_state(&reader, thread_of(interpreter, tid));
}

void interpreter_add_frames(struct interpreter *interpreter, int file, uint32_t tid, uint64_t futex,
                            struct walked_stack *stack, char name[static THREAD_NAME_BYTES])
{
    if (!interpreter->python || !stack->stack_pointers)
        return;
    struct thread *thread = thread_of(interpreter, tid);
    struct unwound unwound = {.thread = thread,
                              .futex = futex,
                              .memory_file = file,
                              .trace = stack->trace,
                              .stack_pointers = stack->stack_pointers,
                              .flags = stack->flags};
    char own_name[THREAD_NAME_BYTES] = "";
    struct reader reader;

    if (!thread->id)
        return;
    begin_reading(&reader, interpreter, file);
    python_runtime.add_frames(&reader, &unwound);
    stack->depth = stack->trace->depth;
    stack->flags = unwound.flags;
    if (python_runtime.name_thread(&reader, thread, own_name))
        memcpy(thread->name, memcpy(name, own_name, sizeof own_name), sizeof own_name);
}

struct method_record interpreter_describe(uint32_t method)
{
    return methods_describe(method);
}

void interpreter_free(struct interpreter *interpreter)
{
    FOR_EACH (entry, &interpreter->threads)
        free(entry->thread);
    table_free(&interpreter->threads);
    free(interpreter->python);
    memset(interpreter, 0, sizeof *interpreter);
}
