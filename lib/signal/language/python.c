#include "signal/language/python.h"

#include "signal/language/python_stack.h"
#include "signal/language/python_threads.h"
#include "signal/state/notes.h"
#include "signal/unwind/modules/exports.h"

THREAD_PART(atomic_bool, has_python_name);

static bool has(const struct module *module, const char *name)
{
    return module_export(module, name).high != 0;
}

/* 0 for one that is not a release of Python 3.9 or later. */
static unsigned minor_version(struct reader *reader, const struct module *module)
{
    enum { RELEASE_CANDIDATE = 0xc };
    const uintptr_t address = module_export(module, "Py_Version").low;

    if (!address) /* it came with 3.11, and each of these with the version that it tells */
        return has(module, "Py_NewRef") ? 10 : has(module, "PyFrame_GetCode") ? 9 : 0;
    const uintptr_t version = read_word(reader, reader->bias + address);
    return version >> 24 == 3 && (version >> 4 & 0xf) >= RELEASE_CANDIDATE ? version >> 16 & 0xff
                                                                           : 0;
}

static bool recognize(struct reader *reader, const struct module *module)
{
    struct cpython *const python = reader->python;

    if (!has(module, "PyEval_EvalFrameEx"))
        return false;
    const bool is_free_threaded = has(module, "_Py_MergeZeroLocalRefcount");
    const bool is_for_debugging = has(module, "_Py_NegativeRefcount");

    python->layout = python_layout_of(minor_version(reader, module));
    python->loop = module_export(module, "_PyEval_EvalFrameDefault");
    python->runtime = module_export(module, "_PyRuntime");
    python->get_thread_state = module_export(module, "PyGILState_GetThisThreadState").low;
    if (python->layout && !is_free_threaded && !is_for_debugging && python->loop.high &&
        python->runtime.high && python->get_thread_state)
        return true;
    note_raise(NOTE_UNKNOWN_PYTHON);
    return false;
}

static void notice(struct reader *reader, const struct module *module)
{
    if (has(module, "PyInit__greenlet") || has(module, "PyInit_greenlet"))
        reader->python->greenlet = module->id;
}

static bool add_frames(struct reader *reader, struct unwound *stack)
{
    const uintptr_t state = python_thread_state(reader, stack->thread);
    const uint32_t depth = stack->trace->depth;

    if (reader->memory.trusts_earlier_walks) /* a frame may be unmapped before it is unlinked */
        memory_doubt(python_innermost_frame(reader, state));
    if (!python_merge(reader, state, stack->stack_pointers, !(stack->flags & SAMPLE_TRUNCATED),
                      stack->trace))
        stack->flags |= SAMPLE_UNWALKED | (stack->trace->depth < depth ? SAMPLE_TRUNCATED : 0);
    else if (python_is_in_greenlet(stack->trace))
        stack->flags &= (uint8_t)~SAMPLE_TRUNCATED;
    /* The GIL's mutexes and conditions are the only ones that lie in _PyRuntime itself. */
    if (range_holds(reader->python->runtime, stack->futex - reader->bias))
        stack->flags |= SAMPLE_GIL;
    return true;
}

static bool name_thread(struct reader *reader, const struct thread *thread,
                        char name[THREAD_NAME_BYTES])
{
    struct sink text = sink_over(name, THREAD_NAME_BYTES - 1);

    python_thread_name(reader, python_thread_state(reader, thread), &text);
    if (text.size > 0)
        *has_python_name(thread) = true;
    else if (*has_python_name(thread)) /* it is ending, or between frames */
        sink_bytes(&text, (struct bytes){thread->name, strnlen(thread->name, text.capacity)});
    if (text.size > 0)
        name[text.size] = '\0';
    return text.size > 0;
}

const struct runtime python_runtime = {
    .recognize = recognize, .add_frames = add_frames, .name_thread = name_thread, .notice = notice};
