/* Go's runtime collects garbage and schedules on a stack of each thread's own. The goroutine that
 * asked is on another, which the kernel does not copy and which has moved on by the time we look.
 */
#ifndef ATTACH_GO_H
#define ATTACH_GO_H

#include "attach/stacks/binaries.h"
#include "attach/stacks/walk.h"

/* If a stack reaches the base of that stack, makes that its root. */
void go_root_system_stack(const struct binaries *binaries, struct walked_stack *stack);

#endif
