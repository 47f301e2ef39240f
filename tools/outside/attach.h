/* Begins to watch a process that is running, with the descendants that it has. */
#ifndef OUTSIDE_ATTACH_H
#define OUTSIDE_ATTACH_H

#include "outside/family.h"

/* Gives 0, or the error number for the first process. A descendant that cannot be had gets a note.
 */
int attach(struct family *family, uint64_t time_ns);

#endif
