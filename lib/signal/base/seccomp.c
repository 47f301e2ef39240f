#include "signal/base/seccomp.h"

#include <stdatomic.h>
#include <sys/prctl.h>

#include "signal/base/proc.h"
#include "signal/base/sys.h"

static _Atomic uint64_t trusted;
static atomic_bool was_added_to;

/* Or 0, if the kernel does not say. */
static uint64_t count_filters(void)
{
    return proc_status_number("\nSeccomp_filters:\t");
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
