/* The perf maps and the jitdump that name this process's generated code: its own, and those of the
 * processes that it was forked from. Signal-safe; for the drainer. */
#ifndef RECORD_OWN_MAPS_H
#define RECORD_OWN_MAPS_H

#include "signal/record/perf_map.h"

/* As the library loads. */
void own_maps_follow(void);

/* Reads on from the start again. */
void own_maps_rewind(void);

/* As in perf_map.h. */
bool own_maps_have_news(void);
void own_maps_read(perf_map_visit *visit, void *owner);

#endif
