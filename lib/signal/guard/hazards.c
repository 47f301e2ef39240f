#include "signal/guard/hazards.h"

#include "signal/base/descriptor.h"
#include "signal/base/footprint.h"
#include "signal/base/proc.h"
#include "signal/base/sys.h"

static bool is_hazard(int number, const struct kernel_action *action)
{
    const uintptr_t handler = (uintptr_t)action->handler;

    if (range_holds(footprint_of_library(), handler))
        return false;
    return number == SIGSYS || (handler > (uintptr_t)SIG_IGN &&
                                (number == SIGPROF || action->mask & SIGNAL_BIT(SIGSYS)));
}

bool hazard_in_action(int number, uintptr_t action)
{
    return action && (!memory_is_readable(action) ||
                      !memory_is_readable(action + offsetof(struct kernel_action, mask)) ||
                      is_hazard(number, (const struct kernel_action *)action));
}

bool hazard_in_any_action(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct kernel_action action;
        if (sys(rt_sigaction, number, NULL, &action, sizeof action.mask) != 0 ||
            is_hazard(number, &action))
            return true;
    }
    return false;
}

bool hazard_of_debugger(void)
{
    return proc_status_number("\nTracerPid:\t") != 0;
}
