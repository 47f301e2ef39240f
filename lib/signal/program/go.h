/* Go asks the kernel directly for the alternate stack, finds ours, and insists on running there. */
#ifndef PROGRAM_GO_H
#define PROGRAM_GO_H

#include "signal/program/actions.h"

/* Signal-safe, with signals blocked. */
bool go_installed(struct program_action action);

#endif
