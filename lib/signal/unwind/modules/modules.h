/* Tells which loaded file an address of code is in. Signal-safe, with signals blocked. */
#ifndef UNWIND_MODULES_H
#define UNWIND_MODULES_H

#include "signal/unwind/modules/module.h"

bool modules_find(uintptr_t address, struct module *module);

/* The program's path is read from /proc at its first sample. This reads it now, in case /proc is
 * about to go out of reach. */
void modules_meet_program(void);

/* How many modules have been looked up. Their ids count from 1, though two threads may meet theirs
 * out of order. */
uint32_t modules_met(void);
bool modules_was_met(uint32_t id);

/* For one that was met. Fails if it is no longer where it was last looked up. */
bool modules_find_by_id(uint32_t id, struct module *module);

/* A module with a frame on the calling thread's stack cannot be unloaded, but one that a guess or
 * another thread's stack leads to can. Such a walk pins all modules, which fails during a dlclose;
 * dlclose in turn waits for those walks. */
bool modules_pin(void);
void modules_unpin(void);
unsigned modules_own_pins(void); /* the calling thread's */
void modules_begin_unloading(void);
void modules_end_unloading(void);

#endif
