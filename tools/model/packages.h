/* Installed packages, known by the folders that package managers keep them in. */
#ifndef MODEL_PACKAGES_H
#define MODEL_PACKAGES_H

#include "model/profile.h"

/* Makes its package the module of each function that is in one. The name has no version, so that
 * profiles from before and after an upgrade match. */
void packages_assign(struct profile *profile);

#endif
