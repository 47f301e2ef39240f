/* How each function's share of the time differs between two profiles. */
#ifndef COMPARE_SHARES_H
#define COMPARE_SHARES_H

#include "compare/pairing.h"

/* Fills in the `shares` of every row. */
void shares_compare(struct pairing *pairing);

#endif
