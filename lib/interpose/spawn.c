/* The calls that start another program in a child, without fork or exec as we see them. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lifecycle/exec_state.h"
#include "lifecycle/ignoring.h"
#include "lifecycle/linking/next.h"
#include "lifecycle/wall/observer.h"
#include "signal/state/session.h"

pid_t pidfd_getpid(int file);
NEXT_ENTRY(pidfd_getpid, "pidfd_getpid", "GLIBC_2.39", true);

static int spawn(__typeof__(posix_spawn) *next, bool gives_pid, int *result, const char *program,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const arguments[], char *const variables[])
{
    const struct exec_state state = exec_state_for_child(variables);
    pid_t unwanted, *const child = result || !gives_pid ? result : &unwanted;
    int error = next(child, program, actions, attributes, arguments, variables);

    if (error == EAGAIN && session->mode == MODE_WALL) { /* whose thread may be the one too many */
        observer_stop();
        error = next(child, program, actions, attributes, arguments, variables);
        observer_start();
    }
    if (!error && child)
        children_note(gives_pid ? *child : NEXT_OF(pidfd_getpid)(*child), program);
    exec_state_take_back(state);
    return error;
}

#define DEFINE_SPAWN(wrapper, gives_pid, searches)                                                 \
    EXPORTED int wrapper(                                                                          \
        int *result, const char *program, const posix_spawn_file_actions_t *actions,               \
        const posix_spawnattr_t *attributes, char *const arguments[], char *const given[])         \
    {                                                                                              \
        char *const *variables = VARIABLES_FOR(given, AT_FDCWD, program, searches);                \
        return spawn(NEXT_OF(wrapper), gives_pid, result, program, actions, attributes, arguments, \
                     variables);                                                                   \
    }

WRAPS_VERSION(versioned_spawn, posix_spawn, "@@", NEW_POSIX_SPAWN);
WRAPS_VERSION(versioned_spawnp, posix_spawnp, "@@", NEW_POSIX_SPAWN);
DEFINE_SPAWN(versioned_spawn, true, false)
DEFINE_SPAWN(versioned_spawnp, true, true)

/* These hand a file that is no program to the shell. */
#ifdef OLD_POSIX_SPAWN
WRAPS_VERSION(versioned_old_spawn, posix_spawn, "@", OLD_POSIX_SPAWN);
WRAPS_VERSION(versioned_old_spawnp, posix_spawnp, "@", OLD_POSIX_SPAWN);
DEFINE_SPAWN(versioned_old_spawn, true, false)
DEFINE_SPAWN(versioned_old_spawnp, true, true)
#endif

WRAPS_LATE(versioned_pidfd_spawn, pidfd_spawn, "GLIBC_2.39");
WRAPS_LATE(versioned_pidfd_spawnp, pidfd_spawnp, "GLIBC_2.39");
DEFINE_SPAWN(versioned_pidfd_spawn, false, false)
DEFINE_SPAWN(versioned_pidfd_spawnp, false, true)

/* `system` lasts too long to go without samples, so the shell is told what to ignore. Returns NULL
 * if the command can stay as it is. */
static char *with_traps(const char *command)
{
    const uint64_t signals = ignoring_hidden_signals();
    char *longer;

    if (!command || !signals)
        return NULL;
    const int lowest = __builtin_ctzll(signals) + 1, highest = 64 - __builtin_clzll(signals);
    return asprintf(&longer, "trap '' %d %d; %s", lowest, highest, command) < 0 ? NULL : longer;
}

/* `system` and `popen` take no variables but the process's own. */
static void publish_filters(void)
{
    const char *const assignment = sandbox_assignment();

    if (assignment && environment_preloads_us(environ))
        environment_put((char *)assignment);
}

EXPORTED int system(const char *command)
{
    publish_filters();
    char *const longer = with_traps(command);
    const int status = NEXT(system)(longer ? longer : command);

    free(longer);
    return status;
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    publish_filters();
    const struct exec_state state = exec_state_for_child(environ);
    FILE *const stream = NEXT(popen)(command, mode);

    exec_state_take_back(state);
    return stream;
}
