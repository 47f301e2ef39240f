/* Takes frames out of the stacks. Their time goes to their callers, and no sample is dropped. */
#ifndef MODEL_HIDING_H
#define MODEL_HIDING_H

#include "model/profile.h"

struct hiding {
    text_array patterns;    /* functions (see function_match), modules or paths */
    bool hides_libraries;   /* see own_code.h */
    bool shows_interpreter; /* see interpreter_frames.h */
    const char *spared;     /* a function that stays all the same, or NULL */
};

static inline bool hiding_is_wanted(const struct hiding *hiding)
{
    return hiding->hides_libraries || hiding->patterns.count > 0;
}

/* Replaces the profile's stacks, once it has names. Fails only if it lacks the spared function. */
bool hide_frames(struct profile *profile, const struct hiding *hiding);

/* The same for the interpreter's frames, unless they are to be shown. */
void hide_interpreter(struct profile *profile, const struct hiding *hiding);

/* The same for the functions that only pass a request on to malloc, such as operator new, so that
 * their callers have the bytes as their own. */
void hide_allocators(struct profile *profile, const struct hiding *hiding);
bool function_is_allocator(const struct function *function);

#endif
