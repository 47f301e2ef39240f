/* `sampler samples`: a row for each sample of a profile that kept them. */
#ifndef VIEWS_SAMPLES_H
#define VIEWS_SAMPLES_H

#include "model/profile.h"

/* `with_lines` adds each frame's file and line, where they are known. */
void print_samples(const struct profile *profile, bool with_lines);

#endif
