/* Our handlers for the other signals, which stand in front of the program's and pass them on. */
#ifndef SAMPLE_RELAY_H
#define SAMPLE_RELAY_H

#include "arch/arch.h"

/* These are installed with SA_ONSTACK and every signal blocked. */
signal_handler on_toggle, on_program_signal_blocked;

/* This one is installed with the program's own flags and mask. */
signal_handler on_program_signal;

#endif
