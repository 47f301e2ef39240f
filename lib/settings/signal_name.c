#include "settings/signal_name.h"

#include <signal.h>
#include <stddef.h>

#define NAME(name) [SIG##name] = #name

/* glibc has this list, as sigabbrev_np, only from 2.32. */
static const char names[][8] = {
    NAME(HUP),  NAME(INT),    NAME(QUIT), NAME(ILL),  NAME(TRAP),   NAME(ABRT), NAME(BUS),
    NAME(FPE),  NAME(KILL),   NAME(USR1), NAME(SEGV), NAME(USR2),   NAME(PIPE), NAME(ALRM),
    NAME(TERM), NAME(STKFLT), NAME(CHLD), NAME(CONT), NAME(STOP),   NAME(TSTP), NAME(TTIN),
    NAME(TTOU), NAME(URG),    NAME(XCPU), NAME(XFSZ), NAME(VTALRM), NAME(PROF), NAME(WINCH),
    NAME(POLL), NAME(PWR),    NAME(SYS),
};

const char *signal_name(int number)
{
    return number > 0 && number <= SIGSYS ? names[number] : NULL;
}
