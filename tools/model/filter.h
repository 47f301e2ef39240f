/* The last step in making a profile: drop what the user did not ask for, and sum the rest.
 * (The filter on time is the profile's own, since it has to act on each sample.) */
#ifndef MODEL_FILTER_H
#define MODEL_FILTER_H

#include "model/profile.h"

/* A sample stays if it passes every list. An empty list passes all. */
struct filter {
    text_array threads;   /* any of these tids, names or shell patterns */
    text_array processes; /* any of these pids, programs or shell patterns */
    text_array labels;    /* KEY=VALUE; for each key, any of its values */
    text_array focus;     /* any of these functions is on the stack */
    text_array ignore;    /* none of these is */
};

void filter_free(struct filter *filter);

/* The enum keep that a profile needs from the start, if it is to be filtered so. */
unsigned filter_needs(const struct filter *filter);

/* Fails only if a function to focus on is not in the profile. */
bool profile_finish(struct profile *profile, const struct filter *filter);

#endif
