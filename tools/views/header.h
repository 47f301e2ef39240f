/* The lines above a report: what ran, how it was sampled, how it ended, and what is flawed. */
#ifndef VIEWS_HEADER_H
#define VIEWS_HEADER_H

#include "model/profile.h"

/* Returns how many lines it took. */
int print_header(const struct profile *profile);

#endif
