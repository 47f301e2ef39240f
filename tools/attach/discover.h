/* Begins to watch a process that is running, with the descendants that it has. */
#ifndef ATTACH_DISCOVER_H
#define ATTACH_DISCOVER_H

#include "attach/process_tree.h"

/* Gives 0, or the error number for the first process. A descendant that cannot be had gets a note.
 */
int discover(struct process_tree *tree, uint64_t time_ns);

#endif
