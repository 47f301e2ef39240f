/* One step from a frame to its caller, by the best means that the frame offers. Signal-safe. */
#ifndef UNWIND_STEP_H
#define UNWIND_STEP_H

#include "signal/unwind/modules/module.h"
#include "signal/unwind/walking/walk.h"

/* `module` is NULL for generated code. */
enum step step_to_caller(struct walk *walk, const struct module *module);

#endif
