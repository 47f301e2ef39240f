#include "signal/sample/relay.h"

#include "signal/base/fault.h"
#include "signal/guard/guard.h"
#include "signal/program/actions.h"
#include "signal/program/delivery.h"
#include "signal/program/interrupted_call.h"
#include "signal/sample/sampling.h"

void on_toggle(int number, siginfo_t *info, void *context)
{
    guard_drop(context);
    sampling_toggle();
    if (program_action_has_handler(program_action_get(number)))
        program_deliver(number, info, context, ENTRY(context, ENTERED_BLOCKED));
    else if (ENTRY(context, ENTERED_BLOCKED) == ENTERED_BLOCKED)
        interrupted_call_undo(context);
}

void on_program_signal_blocked(int number, siginfo_t *info, void *context)
{
    if (!guard_intercept(number, info, context) && !fault_intercept(number, info))
        program_deliver(number, info, context, ENTRY(context, ENTERED_BLOCKED));
}

void on_program_signal(int number, siginfo_t *info, void *context)
{
    if (!guard_intercept(number, info, context) && !fault_intercept(number, info))
        program_deliver(number, info, context, ENTRY(context, ENTERED_IN_PLACE));
}
