/* One process's CPython, and its plainest objects. Signal-safe. */
#ifndef LANGUAGE_PYTHON_OBJECTS_H
#define LANGUAGE_PYTHON_OBJECTS_H

#include "signal/language/python_layout.h"
#include "signal/language/reader.h"

enum { PYTHON_LOOP_CALLERS = 16 };

struct cpython {
    const struct python_layout *layout;
    /* Addresses in its ELF file. */
    struct address_range loop;    /* _PyEval_EvalFrameDefault, which runs the bytecode */
    struct address_range runtime; /* _PyRuntime */
    uintptr_t get_thread_state;   /* PyGILState_GetThisThreadState */
    /* What walks have learnt. */
    _Atomic uint32_t greenlet; /* that extension's module, or 0 */
    _Atomic uintptr_t code_type;
    _Atomic uint64_t loop_callers[PYTHON_LOOP_CALLERS];
};

/* A frame's reference to an object. Since 3.14, its low bits are flags. */
static inline uintptr_t python_reference(struct reader *reader, uintptr_t address)
{
    return read_word(reader, address) & -(uintptr_t)WORD_BYTES;
}

/* The characters of a `str`. */
static inline struct characters python_string_at(struct reader *reader, uintptr_t object)
{
    enum { WIDTH_SHIFT = 2, IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6, MAX_LENGTH = 4096 };
    const uint64_t state = read_number(reader, object + STRING_STATE, 1);
    const size_t length = read_word(reader, object + OBJECT_LENGTH);
    const size_t width = state >> WIDTH_SHIFT & 7;
    const uintptr_t end = object + reader->python->layout->string_data;

    if (width != 1 && width != 2 && width != 4)
        return (struct characters){0};
    return (struct characters){
        .data = !(state & IS_COMPACT) ? read_word(reader, end)
                : state & IS_ASCII    ? object + reader->python->layout->ascii_data
                                      : end,
        .length = length < MAX_LENGTH ? length : MAX_LENGTH,
        .width = width,
    };
}

#endif
