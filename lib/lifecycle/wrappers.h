/* The libraries that wrap the allocator and the locks. Each is at work if it was preloaded too. */
#ifndef LIFECYCLE_WRAPPERS_H
#define LIFECYCLE_WRAPPERS_H

#include "settings/settings.h"

/* As a session begins: turns their events on, and notes what is asked for and cannot be had. */
void wrappers_begin(const struct settings *settings);

#endif
