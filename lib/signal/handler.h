/* The handlers that the kernel calls. */
#ifndef SIGNAL_HANDLER_H
#define SIGNAL_HANDLER_H

#include "signal/host_action.h"

/* These are installed with SA_ONSTACK and every signal blocked. */
signal_handler on_sigprof, on_toggle, on_host_signal_blocked;

/* This one is installed with the program's own flags and mask. */
signal_handler on_host_signal;

#endif
