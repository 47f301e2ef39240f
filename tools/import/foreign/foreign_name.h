/* The names in other profilers' files, which their writers may have left mangled. */
#ifndef IMPORT_FOREIGN_NAME_H
#define IMPORT_FOREIGN_NAME_H

#include "model/profile.h"

/* As profile_function, but a symbol in the name is demangled, and what is around it is kept:
 * "libx.so`_Z1fi_[k]" becomes "libx.so`f(int)_[k]". */
uint32_t foreign_function(struct profile *profile, struct function function);

#endif
