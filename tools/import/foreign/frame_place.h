/* Other profilers write a function's file and line into the name of its frame. */
#ifndef IMPORT_FRAME_PLACE_H
#define IMPORT_FRAME_PLACE_H

#include "model/profile.h"

/* Moves a place out of the name, into `file` and `line`. A line that only says where the frame was
 * at the time is dropped, so that all the lines of a function are one function. */
struct function frame_place_split(struct profile *profile, struct function function);

#endif
