#include "signal/language/python_interpreter.h"

#include "signal/base/lock.h"
#include "signal/state/notes.h"
#include "signal/unwind/exports.h"
#include "signal/unwind/modules.h"

HOT_DATA const struct python_interpreter *_Atomic python_interpreter;

static HOT_DATA struct python_interpreter found;

static bool has(const struct module *module, const char *name)
{
    return module_export(module, name).high != 0;
}

/* 0 for one that is not a release of Python 3.9 or later. */
static unsigned minor_version(const struct module *module)
{
    enum { RELEASE_CANDIDATE = 0xc };
    const uintptr_t address = module_export(module, "Py_Version").low;

    if (!address) /* it came with 3.11, and each of these with the version that it tells */
        return has(module, "Py_NewRef") ? 10 : has(module, "PyFrame_GetCode") ? 9 : 0;
    const unsigned long version = *(const unsigned long *)(module->bias + address);
    return version >> 24 == 3 && (version >> 4 & 0xf) >= RELEASE_CANDIDATE ? version >> 16 & 0xff
                                                                           : 0;
}

static const struct python_layout *layout_in(const struct module *module)
{
    const bool is_free_threaded = has(module, "_Py_MergeZeroLocalRefcount");
    const bool is_for_debugging = has(module, "_Py_NegativeRefcount");

    return is_free_threaded || is_for_debugging ? NULL : python_layout_of(minor_version(module));
}

void python_meet_module(const struct module *module, bool is_new)
{
    static struct lock taken;

    if (python_interpreter && module->id == found.module)
        found.bias = module->bias; /* it may have been unloaded, and loaded elsewhere */
    if (!is_new || !has(module, "PyEval_EvalFrameEx"))
        return;

    const struct python_layout *layout = layout_in(module);
    if (!layout)
        note_raise(NOTE_UNKNOWN_PYTHON);
    if (!layout || !lock_try(&taken))
        return;
    found = (struct python_interpreter){
        .layout = layout,
        .module = module->id,
        .bias = module->bias,
        .loop = module_export(module, "_PyEval_EvalFrameDefault"),
        .runtime = module_export(module, "_PyRuntime"),
        .get_thread_state = module_export(module, "PyGILState_GetThisThreadState").low,
    };
    if (found.loop.high && found.runtime.high && found.get_thread_state)
        python_interpreter = &found;
    else
        note_raise(NOTE_UNKNOWN_PYTHON);
}

bool python_is_loaded(void)
{
    struct module module;

    return modules_find(found.bias + found.loop.low, &module) && module.id == found.module;
}
