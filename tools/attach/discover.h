/* Learns from /proc what no event has told: of a process that was running already, after the kernel
 * has dropped records, or where there are no perf events. */
#ifndef ATTACH_DISCOVER_H
#define ATTACH_DISCOVER_H

#include "attach/process_tree.h"

/* Begins to watch a process, unless it is watched already. Gives 0 or an error number. */
int discover_process(struct process_tree *tree, uint32_t pid, uint64_t time_ns);

/* The same with the descendants that it has. One of those that cannot be had gets a note. */
int discover(struct process_tree *tree, uint32_t pid, uint64_t time_ns);

/* These two take a thread that is alive, bring the process's image up to date, and return whether
 * it was not. */
bool discover_exec(struct process_tree *tree, uint32_t pid, uint32_t tid);
bool discover_mappings(struct process_tree *tree, uint32_t pid, uint32_t tid);

/* The records that were dropped may have told of any process's exec or mappings. */
void discover_after_loss(struct process_tree *tree);

#endif
