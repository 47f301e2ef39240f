/* --fail-above and --fail-slower. Each complains of what stops it, and gives an exit status. */
#ifndef COMMANDS_GATES_H
#define COMMANDS_GATES_H

#include "compare/comparison.h"

int gate_on_shares(const struct diff *diff, double most_points);

/* `needs_lost_names`: a filter chose the time by names that a side may have lost. */
int gate_on_time(const struct diff *diff, double most_percent, bool needs_lost_names);

#endif
