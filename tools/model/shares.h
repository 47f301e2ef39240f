/* How each function's share of the time differs between two profiles. */
#ifndef MODEL_SHARES_H
#define MODEL_SHARES_H

#include "model/pairing.h"

/* Fills in the `shares` of every row. */
void shares_compare(struct pairing *pairing);

#endif
