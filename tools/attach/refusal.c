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

static long paranoia(void)
{
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    char text[16] = "";

    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    return strtol(text, NULL, 10);
}

struct refusal refusal_of_perf_events(int error)
{
    if (error == ENOMEM)
        return say("there is no locked memory left for the kernel's buffers. Raise `ulimit -l`, or "
                   "end another recording");
    if (error == EACCES && paranoia() > MOST_PARANOIA && geteuid() != 0)
        return say(
            "perf events are denied, since kernel.perf_event_paranoid is %ld. Run sampler as "
            "root or with CAP_PERFMON, or have that set to %d",
            paranoia(), MOST_PARANOIA);
    if (prctl(PR_GET_SECCOMP) > 0)
        return say("perf events are denied by a seccomp filter, as in most containers. Run sampler "
                   "outside the container, or give it CAP_PERFMON");
    return say("perf events are not to be had here (%s). Try as root", strerror(error));
}

struct refusal refusal_of_process(uint32_t pid, int error)
{
    const uint32_t owner = proc_status(pid, "Uid:", geteuid());

    if (error == ESRCH)
        return say("there is no such process, or it has ended");
    if (error == EMFILE)
        return say("each of its threads needs a descriptor for each processor. Raise `ulimit -Hn`");
    if ((error == EACCES || error == EPERM) && owner != geteuid())
        return say("it is another user's (uid %u). Run sampler as that user or as root", owner);
    if (error == EACCES || error == EPERM)
        return say("it has changed its credentials, or forbids inspection. Run sampler as root");
    return say("%s", strerror(error));
}
