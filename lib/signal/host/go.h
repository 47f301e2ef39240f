/* Go asks the kernel directly for the alternate stack, finds ours, and insists on running there. */
#ifndef HOST_GO_H
#define HOST_GO_H

#include "signal/host/actions.h"

/* Signal-safe, with signals blocked. */
bool go_installed(struct host_action action);

#endif
