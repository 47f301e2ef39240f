#include "model/interpreter_frames.h"

#include <fnmatch.h>
#include <string.h>

bool *stacks_with_python(const struct profile *profile)
{
    bool is_any = false;

    FOR_EACH (function, &profile->functions)
        is_any |= strcmp(function->binary, MODULE_NAME_PYTHON) == 0;
    if (!is_any)
        return NULL;

    bool *flags = allocate(profile->stacks.count, sizeof *flags);
    for (uint32_t id = 1; id < profile->stacks.count; id++) {
        flags[id] =
            flags[profile->stacks.items[id].caller] ||
            strcmp(function_of(profile, leaf_of(profile, id))->binary, MODULE_NAME_PYTHON) == 0;
    }
    return flags;
}

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

bool *interpreter_functions(const struct profile *profile)
{
    bool *flags = allocate(profile->functions.count, sizeof *flags);
    const char *binary = NULL;

    FOR_EACH (function, &profile->functions) {
        if (strcmp(function->name, "_PyEval_EvalFrameDefault") == 0 &&
            !matches("?(lib)python*", function->binary))
            binary = function->binary;
    }
    /* Where the interpreter is linked into another program, only names tell the two apart. */
    for (size_t id = 1; id < profile->functions.count; id++) {
        const struct function *function = &profile->functions.items[id];
        flags[id] = function->binary == binary
                        ? matches("?(_)Py*", function->name)
                        : matches("@(python*([0-9.])|libpython3*)", function->binary) &&
                              strcmp(function->name, "_start") != 0;
    }
    return flags;
}
