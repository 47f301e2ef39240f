#include "signal/base/sys.h"

HOT_DATA int (*sys_read_clock)(clockid_t clock, struct timespec *now) = clock_gettime;
