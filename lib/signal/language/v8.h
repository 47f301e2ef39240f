/* Node.js. Each of V8's frames holds its function, which leads to a name and a script, so V8 needs
 * no flag and does no work for us. Its state is a struct v8. */
#ifndef LANGUAGE_V8_H
#define LANGUAGE_V8_H

#include "signal/language/runtime.h"
#include "signal/language/v8_objects.h"

extern const struct runtime v8_runtime;

#endif
