/* Drops the samples that the user did not ask for: as they come where that can be told, so that
 * they take no memory, and at the end where it depends on names. */
#ifndef MODEL_FILTER_H
#define MODEL_FILTER_H

#include "model/hiding.h"

/* A sample stays if it passes every list. An empty list passes all. */
struct filter {
    text_array threads;   /* any of these tids, names or shell patterns */
    text_array processes; /* any of these pids, programs, titles or shell patterns */
    text_array labels;    /* KEY=VALUE; for each key, any of its values */
    text_array focus;     /* any of these functions is on the stack */
    text_array ignore;    /* none of these is */
    struct hiding hiding; /* is done last, so the lists see whole stacks */
};

void filter_free(struct filter *filter);

/* Call it before any sample is added. The filter must last until profile_finish. */
void filter_attach(struct profile *profile, const struct filter *filter);

/* For profile_add: whether the sample's thread and labels pass. */
bool filter_admits(struct profile *profile, const struct sample *sample);

/* The last step in making a profile, once it has names: filters by process and function, sums what
 * is left, and hides frames. Fails only if a function that it needs is not in the profile. */
bool profile_finish(struct profile *profile);

#endif
