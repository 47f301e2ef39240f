/* Chooses what views call each function: as little of its name as tells it from all the others. */
#ifndef MODEL_SHOWN_NAMES_H
#define MODEL_SHOWN_NAMES_H

#include "model/profile.h"

/* Sets each function's short_name and shown_name. */
void shown_names_choose(struct profile *profile);

/* Chooses shown names again for a diff, which knows the functions of both sides by name alone. */
void shown_names_share(struct profile *before, struct profile *after);

#endif
