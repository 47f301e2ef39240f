/* What `dump` and `record -p` share: pids as people type them, and the way from a process to its
 * threads' named stacks. */
#ifndef COMMANDS_DUMPING_H
#define COMMANDS_DUMPING_H

#include "analysis/thread_dump.h"
#include "attach/dump/snapshot.h"
#include "base/text.h"
#include "model/hiding.h"
#include "symbols/symbol_options.h"

/* Adds those of a list with commas or white space between them, as pgrep and pidof print. */
bool pids_parse(const char *list, id_array *pids);

/* Fills in a profile for thread_dump_of. The caller frees it, even after a failure. */
bool dumping_read(struct profile *profile, const struct snapshot *snapshot,
                  const struct symbol_options *symbols, const struct hiding *hiding);

/* For attach_request. It disturbs no thread. */
struct phrase dumping_describe_waits(uint32_t pid);

#endif
