/* Says which processes ran generated code that has no names, and how to get them. */
#ifndef MODEL_NAMELESS_CODE_H
#define MODEL_NAMELESS_CODE_H

#include "model/profile.h"

/* The runtime that a binary of this path is, if any. */
enum runtime nameless_code_runtime(const char *path);

/* For a finished profile. */
void nameless_code_warn(struct profile *profile);

#endif
