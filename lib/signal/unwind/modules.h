/* Tells which loaded file an address of code is in. Signal-safe, with signals blocked. */
#ifndef UNWIND_MODULES_H
#define UNWIND_MODULES_H

#include "signal/unwind/module.h"

bool modules_find(uintptr_t address, struct module *module);

/* The program's path is read from /proc at its first sample. This reads it now, in case /proc is
 * about to go out of reach. */
void modules_meet_program(void);

/* From now on, `meet` is told of each module that is looked up, other than one that is known never
 * to be unloaded. `is_new` says that no walk has met its file before. */
void modules_tell(void (*meet)(const struct module *module, bool is_new));

/* A module with a frame on the calling thread's stack cannot be unloaded, but one that a guess or
 * another thread's stack leads to can. Such a walk pins all modules, which fails during a dlclose;
 * dlclose in turn waits for those walks. */
bool modules_pin(void);
void modules_unpin(void);
unsigned modules_own_pins(void); /* the calling thread's */
void modules_begin_unloading(void);
void modules_end_unloading(void);

#endif
