/* The names of signals, as settings and reports have them. */
#ifndef SETTINGS_SIGNAL_NAME_H
#define SETTINGS_SIGNAL_NAME_H

/* "USR2" for SIGUSR2. NULL for a real-time signal, and for a number that is no signal. */
const char *signal_name(int number);

#endif
