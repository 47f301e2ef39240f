#include "signal/record/unseen_memory.h"

#include <sys/resource.h>

#include "signal/base/proc.h"
#include "signal/base/sys.h"
#include "signal/state/notes.h"

enum { ALLOWANCE_KB = 32 << 10 };

static _Atomic uint64_t allocated;

void unseen_memory_discount(uint64_t bytes)
{
    allocated += bytes;
}

/* The resident size has the mapped files in it too, but is far cheaper to ask for. */
void unseen_memory_check(void)
{
    static bool is_noted;
    const uint64_t limit_kb = ALLOWANCE_KB + 2 * (allocated >> 10);
    struct rusage usage = {0};

    if (is_noted)
        return;
    sys(getrusage, RUSAGE_THREAD, &usage);
    is_noted =
        (uint64_t)usage.ru_maxrss > limit_kb && proc_status_number("\nRssAnon:\t") > limit_kb;
    if (is_noted)
        note_raise(NOTE_UNSEEN_MEMORY);
}
