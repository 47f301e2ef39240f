/* The lines above a report: what ran, how it was sampled, how it ended, and what is flawed. */
#ifndef VIEWS_HEADER_H
#define VIEWS_HEADER_H

#include "model/profile.h"

void print_header(const struct profile *profile);

#endif
