#include "signal/sample/relay.h"

#include "signal/base/fault.h"
#include "signal/guard/guard.h"
#include "signal/host/actions.h"
#include "signal/host/delivery.h"
#include "signal/host/interrupted_call.h"
#include "signal/sample/sampling.h"

void on_toggle(int number, siginfo_t *info, void *context)
{
    guard_drop(context);
    sampling_toggle();
    if (host_action_has_handler(host_action_get(number)))
        host_deliver(number, info, context, ENTRY(context, ENTERED_BLOCKED));
    else if (ENTRY(context, ENTERED_BLOCKED) == ENTERED_BLOCKED)
        interrupted_call_undo(context);
}

void on_host_signal_blocked(int number, siginfo_t *info, void *context)
{
    if (!guard_intercept(number, info, context) && !fault_intercept(number, info, context))
        host_deliver(number, info, context, ENTRY(context, ENTERED_BLOCKED));
}

void on_host_signal(int number, siginfo_t *info, void *context)
{
    if (!guard_intercept(number, info, context) && !fault_intercept(number, info, context))
        host_deliver(number, info, context, ENTRY(context, ENTERED_IN_PLACE));
}
