/* Who this process is, as the profile will say. */
#ifndef LIFECYCLE_IDENTITY_H
#define LIFECYCLE_IDENTITY_H

#include "format/records.h"

/* Call before main, which may overwrite its arguments. */
void identity_init(void);

/* All but the mode and the interval. The text has terminators. Signal-safe. */
struct process_record identity_of_process(void);

#endif
