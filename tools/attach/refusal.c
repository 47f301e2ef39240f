#include "attach/refusal.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/proc.h"

enum { MOST_PARANOIA = 2 };

__attribute__((format(printf, 1, 2))) static struct refusal say(const char *format, ...)
{
    struct refusal refusal;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(refusal.text, sizeof refusal.text, format, arguments);
    va_end(arguments);
    return refusal;
}

static long kernel_setting(const char *name)
{
    FILE *file = fopen(phrase_of("/proc/sys/kernel/%s", name).text, "re");
    char text[16] = "";

    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    return strtol(text, NULL, 10);
}

static long paranoia(void)
{
    return kernel_setting("perf_event_paranoid");
}

/* The levels above 2 are the distributions' own, and CAP_PERFMON does not pass Debian's. */
struct refusal refusal_of_perf_events(int error)
{
    if (error == ENOMEM)
        return say("there is no locked memory left for the kernel's buffers. Raise `ulimit -l`, or "
                   "end another recording");
    if (error == EACCES && paranoia() > MOST_PARANOIA && geteuid() != 0)
        return say(
            "perf events are denied, since kernel.perf_event_paranoid is %ld. Run sampler as "
            "root or with CAP_SYS_ADMIN, or have that set to %d",
            paranoia(), MOST_PARANOIA);
    if (prctl(PR_GET_SECCOMP) > 0)
        return say("perf events are denied by a seccomp filter, as in most containers. Run sampler "
                   "outside the container, or give it CAP_PERFMON");
    return say("perf events are not available here (%s). Try as root", strerror(error));
}

struct refusal refusal_of_ptrace(int error)
{
    const long scope = kernel_setting("yama/ptrace_scope");

    if (error == ENOTSUP)
        return say("on this processor, pausing a thread could interrupt its system calls");
    if (scope > 2)
        return say("ptrace is switched off until the next boot, by kernel.yama.ptrace_scope 3");
    if (scope > 0 && geteuid() != 0)
        return say(
            "ptrace is denied, since kernel.yama.ptrace_scope is %ld. Run sampler as root or "
            "with CAP_SYS_PTRACE, or have that set to 0",
            scope);
    return say("ptrace is denied (%s). Give the container CAP_SYS_PTRACE (docker run --cap-add "
               "SYS_PTRACE), or run sampler outside it",
               strerror(error));
}

const char *refusal_of_proc(void)
{
    return proc_is_ours() ? NULL
                          : "/proc is missing or is another pid namespace's, where a pid means "
                            "another process. Mount this namespace's own: unshare --mount-proc";
}

struct refusal refusal_of_process(uint32_t pid, int error)
{
    const uint32_t owner = proc_status(pid, "Uid:", geteuid());

    if (error == ESRCH)
        return say("there is no such process, or it has ended");
    if (error == EMFILE)
        return say("each of its threads needs descriptors. Raise `ulimit -Hn`");
    if ((error == EACCES || error == EPERM) && owner != geteuid())
        return say("it is another user's (uid %u). Run sampler as that user or as root", owner);
    if (error == EPERM && proc_status(pid, "TracerPid:", 0))
        return say("process %u traces it, and it can have only one tracer",
                   proc_status(pid, "TracerPid:", 0));
    if (error == ENOTSUP || ((error == EACCES || error == EPERM) &&
                             (geteuid() == 0 || kernel_setting("yama/ptrace_scope") > 0)))
        return refusal_of_ptrace(error);
    if (error == EACCES || error == EPERM)
        return say("it has changed its credentials, or forbids inspection. Run sampler as root");
    return say("%s", strerror(error));
}
