/* The calls that start another program in a child, without fork or exec as we see them. */
#include <spawn.h>

#include "lifecycle/handover.h"
#include "lifecycle/next.h"

static int spawn(__typeof__(posix_spawn) *next, bool gives_pid, int *result, const char *program,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const arguments[], char *const variables[])
{
    const struct handover handover = handover_to_child(variables);
    pid_t unwanted, *const child = result || !gives_pid ? result : &unwanted;
    const int error = next(child, program, actions, attributes, arguments, variables);

    if (!error && gives_pid)
        children_note(*child, program);
    handover_take_back(handover);
    return error;
}

#define DEFINE_SPAWN(wrapper, gives_pid)                                                           \
    EXPORTED int wrapper(                                                                          \
        int *result, const char *program, const posix_spawn_file_actions_t *actions,               \
        const posix_spawnattr_t *attributes, char *const arguments[], char *const variables[])     \
    {                                                                                              \
        return spawn(NEXT_OF(wrapper), gives_pid, result, program, actions, attributes, arguments, \
                     variables);                                                                   \
    }

WRAPS_VERSION(versioned_spawn, posix_spawn, "@@", NEW_POSIX_SPAWN);
WRAPS_VERSION(versioned_spawnp, posix_spawnp, "@@", NEW_POSIX_SPAWN);
DEFINE_SPAWN(versioned_spawn, true)
DEFINE_SPAWN(versioned_spawnp, true)

/* These hand a file that is no program to the shell. */
#ifdef OLD_POSIX_SPAWN
WRAPS_VERSION(versioned_old_spawn, posix_spawn, "@", OLD_POSIX_SPAWN);
WRAPS_VERSION(versioned_old_spawnp, posix_spawnp, "@", OLD_POSIX_SPAWN);
DEFINE_SPAWN(versioned_old_spawn, true)
DEFINE_SPAWN(versioned_old_spawnp, true)
#endif

WRAPS_LATE(versioned_pidfd_spawn, pidfd_spawn, "GLIBC_2.39");
WRAPS_LATE(versioned_pidfd_spawnp, pidfd_spawnp, "GLIBC_2.39");
DEFINE_SPAWN(versioned_pidfd_spawn, false)
DEFINE_SPAWN(versioned_pidfd_spawnp, false)
