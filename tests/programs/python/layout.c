/* Built against one CPython's own headers, with lib/signal/language/python_layout.c. Prints each of
 * our offsets that differs from theirs, and fails if any does. */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>

#define SINCE(minor) (PY_MINOR_VERSION >= (minor))
#if SINCE(11)
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#endif
#if SINCE(14)
#include <internal/pycore_interpframe_structs.h>
#endif

#include "signal/language/python_layout.h"

static const struct python_layout *layout;
static int differences;

static void compare(const char *name, size_t ours, size_t theirs)
{
    if (ours != theirs)
        differences += printf("%s is %zu, not %zu\n", name, theirs, ours) > 0;
}

#define SAME(ours, theirs) compare(#ours, ours, theirs)
#define FIELD(ours, type, member) compare(#ours, layout->ours, offsetof(type, member))

static void compare_objects(void)
{
    SAME(OBJECT_REFERENCES, offsetof(PyObject, ob_refcnt));
    SAME(OBJECT_TYPE, offsetof(PyObject, ob_type));
    SAME(OBJECT_LENGTH, offsetof(PyVarObject, ob_size));
    SAME(OBJECT_LENGTH, offsetof(PyASCIIObject, length));
    SAME(BYTES_DATA, offsetof(PyBytesObject, ob_sval));
    SAME(STRING_STATE, offsetof(PyASCIIObject, state));
    SAME(DICT_KEYS, offsetof(PyDictObject, ma_keys));
    SAME(DICT_VALUES, offsetof(PyDictObject, ma_values));
    SAME(TYPE_NAME, offsetof(PyTypeObject, tp_name));
    SAME(TYPE_BASIC_SIZE, offsetof(PyTypeObject, tp_basicsize));
    SAME(TYPE_FLAGS, offsetof(PyTypeObject, tp_flags));
    SAME(TYPE_DICT_OFFSET, offsetof(PyTypeObject, tp_dictoffset));
    SAME(TYPE_IS_STRING, Py_TPFLAGS_UNICODE_SUBCLASS);
    SAME(layout->ascii_data, sizeof(PyASCIIObject));
    SAME(layout->string_data, sizeof(PyCompactUnicodeObject));
    FIELD(type_shared_keys, PyHeapTypeObject, ht_cached_keys);
#if SINCE(11) /* until then, no installed header has a dictionary's keys */
    FIELD(keys_count, PyDictKeysObject, dk_nentries);
    FIELD(keys_indices, PyDictKeysObject, dk_indices);
    FIELD(values_items, PyDictValues, values);
#endif
}

static void compare_threads(void)
{
    FIELD(runtime_interpreters, _PyRuntimeState, interpreters.head);
    FIELD(interpreter_next, PyInterpreterState, next);
    SAME(THREAD_NEXT, offsetof(PyThreadState, next));
    FIELD(thread_id, PyThreadState, thread_id);
#if SINCE(11)
    FIELD(interpreter_threads, PyInterpreterState, threads.head);
#else
    FIELD(interpreter_threads, PyInterpreterState, tstate_head);
#endif
#if SINCE(13)
    FIELD(thread_frame, PyThreadState, current_frame);
#elif SINCE(11)
    FIELD(thread_frame, PyThreadState, cframe);
    FIELD(cframe_frame, _PyCFrame, current_frame);
    FIELD(cframe_previous, _PyCFrame, previous);
#else
    FIELD(thread_frame, PyThreadState, frame);
#endif
}

static void compare_frames(void)
{
#if SINCE(11)
    FIELD(frame_previous, _PyInterpreterFrame, previous);
    FIELD(frame_owner, _PyInterpreterFrame, owner);
    FIELD(frame_locals, _PyInterpreterFrame, localsplus);
    SAME(OWNER_GENERATOR, FRAME_OWNED_BY_GENERATOR);
#else
    FIELD(frame_previous, PyFrameObject, f_back);
    FIELD(frame_code, PyFrameObject, f_code);
    FIELD(frame_instruction, PyFrameObject, f_lasti);
    FIELD(frame_locals, PyFrameObject, f_localsplus);
#endif
#if SINCE(13)
    FIELD(frame_code, _PyInterpreterFrame, f_executable);
    FIELD(frame_instruction, _PyInterpreterFrame, instr_ptr);
#elif SINCE(11)
    FIELD(frame_code, _PyInterpreterFrame, f_code);
    FIELD(frame_instruction, _PyInterpreterFrame, prev_instr);
#endif
#if SINCE(14)
    SAME(OWNER_LOOP, FRAME_OWNED_BY_INTERPRETER);
#elif SINCE(12)
    SAME(OWNER_LOOP, FRAME_OWNED_BY_CSTACK);
#elif SINCE(11)
    FIELD(frame_is_entry, _PyInterpreterFrame, is_entry);
#endif
}

static void compare_code(void)
{
    FIELD(code_file, PyCodeObject, co_filename);
    FIELD(code_first_line, PyCodeObject, co_firstlineno);
#if SINCE(11)
    FIELD(code_name, PyCodeObject, co_qualname);
    FIELD(code_first_traceable, PyCodeObject, _co_firsttraceable);
    FIELD(code_instructions, PyCodeObject, co_code_adaptive);
#else
    FIELD(code_name, PyCodeObject, co_name);
#endif
#if SINCE(10)
    FIELD(code_lines, PyCodeObject, co_linetable);
#else
    FIELD(code_lines, PyCodeObject, co_lnotab);
#endif
}

int main(void)
{
    layout = python_layout_of(PY_MINOR_VERSION);
    compare_objects();
    compare_threads();
    compare_frames();
    compare_code();
    return differences > 0;
}
