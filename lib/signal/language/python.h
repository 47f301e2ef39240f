/* CPython 3.9 to 3.14. It is found by the symbols that it exports, which survive stripping, and are
 * the same in a static interpreter, an embedded one and one that dlopen brought. It is not asked to
 * help: its frames are read where they lie. Its state is a struct cpython. */
#ifndef LANGUAGE_PYTHON_H
#define LANGUAGE_PYTHON_H

#include "signal/language/python_objects.h"
#include "signal/language/runtime.h"

extern const struct runtime python_runtime;

#endif
