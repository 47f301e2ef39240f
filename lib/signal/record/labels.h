/* Sets of labels, each known by a small number; 0 is the empty set. Signal-safe, with no lock, and
 * no system call but for the few by which the table grows. */
#ifndef RECORD_LABELS_H
#define RECORD_LABELS_H

#include "format/records.h"

enum { LABELS_MAX_BYTES = 1024 };

/* Changes *set to have this value for the key, or none if it is empty. Returns 0, E2BIG or ENOSPC.
 */
int labels_change(uint32_t *set, const char *key, const char *value);

struct labels_record labels_describe(uint32_t set);

#endif
