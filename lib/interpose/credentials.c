/* The calls that change who or where the process is. Before one, the file is opened again if the
 * program has closed it, since that may not be allowed afterwards, and a rotation is left to a
 * keeper. The wall clock's thread steps out: the kernel refuses some namespaces to a process with
 * threads, and glibc aborts if a change of user succeeds in one thread and fails in another. */
#include <grp.h>
#include <sched.h>
#include <unistd.h>

#include "lifecycle/linking/next.h"
#include "lifecycle/wall/observer.h"
#include "signal/record/drain.h"
#include "signal/record/file/output.h"
#include "signal/state/session.h"
#include "signal/unwind/modules/modules.h"

static void before_change(bool loses_folder)
{
    if (!session_is_ours())
        return;
    observer_stop();
    const uint64_t mask = sys_block_signals();
    drain_secure_output();
    if (loses_folder && session->state != SESSION_OFF && sys(geteuid) == 0)
        output_leave_to_keeper();
    modules_meet_program();
    sys_restore_signals(mask);
}

static bool is_ordinary(uid_t user)
{
    return user != 0 && user != (uid_t)-1;
}

#define DEFINE_CHANGE(name, parameters, loses_folder, ...)                                         \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        before_change(loses_folder);                                                               \
        const int result = NEXT(name)(__VA_ARGS__);                                                \
        observer_start();                                                                          \
        return result;                                                                             \
    }

DEFINE_CHANGE(setuid, (uid_t user), is_ordinary(user), user)
DEFINE_CHANGE(seteuid, (uid_t effective), is_ordinary(effective), effective)
DEFINE_CHANGE(setreuid, (uid_t real, uid_t effective), is_ordinary(effective), real, effective)
DEFINE_CHANGE(setresuid, (uid_t real, uid_t effective, uid_t saved), is_ordinary(effective), real,
              effective, saved)
DEFINE_CHANGE(setgid, (gid_t group), false, group)
DEFINE_CHANGE(setegid, (gid_t effective), false, effective)
DEFINE_CHANGE(setregid, (gid_t real, gid_t effective), false, real, effective)
DEFINE_CHANGE(setresgid, (gid_t real, gid_t effective, gid_t saved), false, real, effective, saved)
DEFINE_CHANGE(setgroups, (size_t count, const gid_t *groups), false, count, groups)
DEFINE_CHANGE(initgroups, (const char *user, gid_t group), false, user, group)
DEFINE_CHANGE(chroot, (const char *root), true, root)
DEFINE_CHANGE(unshare, (int flags), false, flags)
DEFINE_CHANGE(setns, (int file, int type), false, file, type)
