/* Finds the process's CPython among its modules, by the symbols that it exports. Those survive
 * stripping, and are the same in a static interpreter, an embedded one and one that dlopen brought.
 * Signal-safe. */
#ifndef LANGUAGE_PYTHON_INTERPRETER_H
#define LANGUAGE_PYTHON_INTERPRETER_H

#include "signal/base/memory.h"
#include "signal/language/python_layout.h"
#include "signal/unwind/module.h"

/* The addresses are those in its ELF file. */
struct python_interpreter {
    const struct python_layout *layout;
    uint32_t module;
    _Atomic uintptr_t bias;
    struct address_range loop;    /* _PyEval_EvalFrameDefault, which runs the bytecode */
    struct address_range runtime; /* _PyRuntime */
    uintptr_t get_thread_state;   /* PyGILState_GetThisThreadState */
};

/* NULL until a walk has met one that we can read. Only the first in a process counts. */
extern const struct python_interpreter *_Atomic python_interpreter;

/* For modules_tell. Raises a note if it is a version or a build that we do not know. */
void python_meet_module(const struct module *module, bool is_new);

/* Whether it is still loaded. The caller has pinned the modules. */
bool python_is_loaded(void);

#endif
