/* The Python interpreter's own native frames. In a stack that has Python frames, they
 * only say how those are run. A stack with none, as at start-up, has nothing else to show. */
#ifndef MODEL_INTERPRETER_FRAMES_H
#define MODEL_INTERPRETER_FRAMES_H

#include "model/profile.h"

/* A flag for each stack that has a Python frame, or NULL if none has. The caller frees these. */
bool *stacks_with_python(const struct profile *profile);

/* A flag for each function that is the interpreter's. */
bool *interpreter_functions(const struct profile *profile);

#endif
