/* Tells the user's own code from installed packages, the system's libraries and the standard
 * library. It goes by what the profile says, and never looks at a file, so any machine gives one
 * answer. */
#ifndef MODEL_OWN_CODE_H
#define MODEL_OWN_CODE_H

#include "model/profile.h"

/* A flag for each function: whether it is a library's. A marker is not. The caller frees it. */
bool *library_functions(const struct profile *profile);

#endif
