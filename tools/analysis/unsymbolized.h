/* Says which processes ran generated code that has no names, and how to get them. */
#ifndef ANALYSIS_UNSYMBOLIZED_H
#define ANALYSIS_UNSYMBOLIZED_H

#include "model/profile.h"

/* The runtime that a binary of this path is, if any. */
enum runtime unsymbolized_runtime(const char *path);

/* For a finished profile. */
void unsymbolized_warn(struct profile *profile);

#endif
