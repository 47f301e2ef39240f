#include "signal/language/python.h"

#include "signal/language/python_interpreter.h"
#include "signal/language/python_stack.h"
#include "signal/language/python_threads.h"
#include "signal/unwind/modules.h"
#include "signal/unwind/walker.h"

THREAD_PART(atomic_bool, has_python_name);

/* Keeps the interpreter from being unloaded, until modules_unpin. */
static bool begin_reading(const struct thread *thread, int memory_file,
                          struct python_reader *reader)
{
    if ((thread != current_thread && memory_file < 0) || !modules_pin())
        return false;
    *reader = (struct python_reader){python_interpreter->layout, .memory.file = memory_file};
    if (python_is_loaded())
        return true;
    modules_unpin();
    return false;
}

static bool has_interpreter(const struct trace *trace)
{
    for (uint32_t i = 0; i < trace->depth; i++) {
        if (frame_module(trace->frames[i]) == python_interpreter->module)
            return true;
    }
    return false;
}

uint8_t python_walk(const struct thread *thread, const struct registers *registers, int memory_file,
                    struct trace *trace)
{
    uintptr_t stack_pointers[TRACE_CAPACITY];
    struct python_reader reader;
    const bool is_whole = unwind_placing(registers, thread, memory_file, trace, stack_pointers);
    uint8_t flags = is_whole ? 0 : SAMPLE_CUT;

    if (is_whole && !has_interpreter(trace))
        return flags;
    if (!begin_reading(thread, memory_file, &reader))
        return flags;
    reader.memory.all_signals_are_blocked = thread == current_thread;
    if (range_holds(thread->stack, registers->value[REGISTER_SP]))
        reader.memory.safe =
            (struct address_range){registers->value[REGISTER_SP], thread->stack.high};

    const uintptr_t state = python_thread_state(&reader, thread);
    if (state && !python_merge(&reader, state, stack_pointers, is_whole, trace))
        flags |= SAMPLE_UNWALKED;
    modules_unpin();
    return flags;
}

bool python_name_thread(const struct thread *thread, int memory_file, char *name, size_t capacity)
{
    struct sink text = sink_over(name, capacity - 1);
    struct python_reader reader;

    if (begin_reading(thread, memory_file, &reader)) {
        python_thread_name(&reader, python_thread_state(&reader, thread), &text);
        modules_unpin();
    }
    if (text.size > 0)
        *has_python_name(thread) = true;
    else if (*has_python_name(thread)) /* it is ending, or between frames */
        sink_bytes(&text, (struct bytes){thread->name, strnlen(thread->name, text.capacity)});
    if (text.size > 0)
        name[text.size] = '\0';
    return text.size > 0;
}

/* The GIL's mutexes and conditions are the only ones that lie in _PyRuntime itself. */
bool python_is_gil(uintptr_t futex)
{
    return range_holds(python_interpreter->runtime, futex - python_interpreter->bias);
}
