/* Chooses what views call each function: as little of its name as tells it from all the others. */
#ifndef MODEL_SHOWN_NAMES_H
#define MODEL_SHOWN_NAMES_H

#include "model/profile.h"

/* Sets each function's short_name and shown_name. */
void shown_names_choose(struct profile *profile);

/* Chooses shown names again for a diff. `rows` numbers the functions of each side, the after side's
 * first and in order. Those with one number get one name, which no other has. */
void shown_names_share(struct profile *before, struct profile *after, uint32_t *const rows[2]);

#endif
