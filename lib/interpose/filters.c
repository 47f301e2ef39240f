/* The program adding a seccomp filter: see signal/base/seccomp.h. syscall() is the other way. */
#include <linux/prctl.h>

#include "lifecycle/next.h"
#include "signal/base/seccomp.h"

/* libc's is variadic, and so could not end in a jump. */
EXPORTED int control_process(int option, long a, long b, long c, long d) __asm__("prctl");
NEXT_ENTRY(control_process, "prctl", NULL, false);

int control_process(int option, long a, long b, long c, long d)
{
    if (option == PR_SET_SECCOMP)
        seccomp_distrust();
    return NEXT_OF(control_process)(option, a, b, c, d);
}
