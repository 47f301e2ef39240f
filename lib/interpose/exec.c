/* The calls that replace the program. Inside glibc they bypass execve, so each needs a wrapper. */
#include <alloca.h>
#include <stdarg.h>
#include <unistd.h>

#include "lifecycle/exec_state.h"
#include "lifecycle/linking/next.h"

static int take_back(struct exec_state state, int result)
{
    exec_state_take_back(state);
    return result;
}

EXPORTED int execve(const char *path, char *const arguments[], char *const given[])
{
    char *const *variables = VARIABLES_FOR(given, AT_FDCWD, path, false);
    const struct exec_state state = exec_state_for_successor(path, variables);

    return take_back(state, NEXT(execve)(path, arguments, variables));
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const given[])
{
    char *const *variables = VARIABLES_FOR(given, AT_FDCWD, name, true);
    const struct exec_state state = exec_state_for_successor(name, variables);

    return take_back(state, NEXT(execvpe)(name, arguments, variables));
}

EXPORTED int fexecve(int file, char *const arguments[], char *const given[])
{
    char *const *variables = VARIABLES_FOR(given, file, "", false);
    const struct exec_state state = exec_state_for_successor(NULL, variables);

    return take_back(state, NEXT(fexecve)(file, arguments, variables));
}

WRAPS_LATE(versioned_execveat, execveat, "GLIBC_2.34");
EXPORTED int versioned_execveat(int folder, const char *path, char *const arguments[],
                                char *const given[], int flags)
{
    char *const *variables = VARIABLES_FOR(given, folder, path, false);
    const struct exec_state state = exec_state_for_successor(path, variables);

    return take_back(state, NEXT_OF(versioned_execveat)(folder, path, arguments, variables, flags));
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
    return execvpe(name, arguments, environ);
}

static int exec_list(__typeof__(execve) *exec, const char *program, const char *first, va_list rest,
                     bool ends_with_variables)
{
    size_t count = 0;
    va_list counted;

    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char **arguments = alloca((count + 1) * sizeof *arguments); /* a vfork child must not malloc */
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(program, arguments, ends_with_variables ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, exec, ends_with_variables)                                          \
    EXPORTED int name(const char *program, const char *first, ...)                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = exec_list(exec, program, first, rest, ends_with_variables);             \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)
