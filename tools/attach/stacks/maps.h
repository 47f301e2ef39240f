/* /proc/TID/maps. */
#ifndef ATTACH_MAPS_H
#define ATTACH_MAPS_H

#include "attach/perf/event.h"
#include "base/memory.h"

struct maps {
    ARRAY(struct mapped_file) code, data; /* the executable ones; the other ones of files */
    struct arena paths;
};

/* Empty if the thread has ended. */
struct maps maps_read(uint32_t tid);
void maps_free(struct maps *maps);

#endif
