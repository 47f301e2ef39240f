#include "signal/base/seccomp.h"

#include <stdatomic.h>
#include <sys/prctl.h>

#include "signal/base/descriptor.h"
#include "signal/base/proc.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"

static _Atomic uint64_t trusted;
static atomic_bool was_added_to;

struct status {
    pid_t tid;
    char text[4096];
};

static void read_status(void *argument)
{
    struct status *status = argument;

    proc_read("self/task/", status->tid, "status", status->text, sizeof status->text);
}

/* Or 0, if the kernel does not say. */
static uint64_t count_filters(void)
{
    static const char label[] = "\nSeccomp_filters:\t";
    struct status status = {.tid = (pid_t)sys(gettid)};

    descriptor_run_privately(read_status, &status);
    for (const char *at = status.text; at < status.text + sizeof status.text - sizeof label; at++) {
        if (memcmp(at, label, sizeof label - 1) == 0)
            return text_read_number(&(const char *){at + sizeof label - 1}, 10);
    }
    return 0;
}

/* Counting is safe now, just after the loader has read files. It might not be later. */
void seccomp_trust(uint64_t filters)
{
    trusted = filters != 0 && !was_added_to && count_filters() == filters ? filters : 0;
}

void seccomp_distrust(void)
{
    was_added_to = true;
}

bool seccomp_is_harmless(void)
{
    const long mode = sys(prctl, PR_GET_SECCOMP);

    if (mode == 0 || mode == -EINVAL) /* a kernel, or an emulator, without seccomp */
        return true;
    /* They are counted again, since a raw system call adds one unseen. */
    return trusted != 0 && !was_added_to && count_filters() == trusted;
}
