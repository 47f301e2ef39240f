/* Sets the library up in a process, as early as it safely can. */
#ifndef LIFECYCLE_LOAD_H
#define LIFECYCLE_LOAD_H

#include <stdbool.h>

/* Until then, and for good in `sampler` itself, every wrapper only passes its call on. */
bool library_is_loaded(void);

/* For the at_quick_exit hook, which is not told. */
void library_note_quick_exit(int status);

#endif
