/* Where the kernel has mapped its own code, through which programs read the clocks. Signal-safe. */
#ifndef BASE_VDSO_H
#define BASE_VDSO_H

#include "signal/base/memory.h"

/* Empty if there is none, as under valgrind. */
struct address_range vdso_range(void);

#endif
