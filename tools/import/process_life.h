/* What became of processes, beyond what any one chunk says. */
#ifndef IMPORT_PROCESS_LIFE_H
#define IMPORT_PROCESS_LIFE_H

#include "model/profile.h"

/* The state of a process that recorded no end, found by looking for it on this machine. */
enum process_state process_look_up(const struct process *process);

/* Joins each program that ended by exec to the one that took over its pid. */
void process_link_execs(struct profile *profile);

#endif
