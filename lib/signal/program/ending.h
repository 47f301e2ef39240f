/* Finishes the profile, however the program ends. Signal-safe. */
#ifndef PROGRAM_ENDING_H
#define PROGRAM_ENDING_H

#include "format/records.h"

/* Writes out every sample, with the news that the process is about to end. If it lives on, sampling
 * does too. */
void ending_announce(enum ending how, int code);

/* The same for a signal that is sure to be fatal. */
void ending_announce_death(int number);

/* The same for an exit. A fatal signal stops every thread at once, but ours first finishes the
 * profile, so this also keeps the caller from overtaking one. */
void ending_announce_exit(int status);

#endif
