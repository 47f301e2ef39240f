/* Function names as people write them: shorter than the demangler's, and matched leniently. */
#ifndef MODEL_FUNCTION_NAME_H
#define MODEL_FUNCTION_NAME_H

#include "model/profile.h"

/* The name without its return type, template arguments and parameters:
 * "void std::vector<int>::push_back(int const&)" gives "std::vector::push_back". */
const char *function_shorten(struct profile *profile, const struct function *function);

/* Whether a dot or a space in its short name may start a clone's suffix or a remark, as in
 * "fetch.actor" and unlike in Java's or D's "Shape.area". */
bool function_may_have_suffix(const struct function *function);

/* Sets the flag, in an array with one for each function, of those that `typed` means: the first of
 * these to match anything is the whole name or the symbol, the short name, the shown name, the
 * short name's end after "::" or ".", and a shell pattern. If none does, it complains and offers
 * the nearest name. */
bool function_find(const struct profile *profile, const char *typed, bool *flags);

/* The same with no complaint, and a pattern with no "<" or "(" is held only against short names. */
bool function_match(const struct profile *profile, const char *typed, bool *flags);

/* To end the message that nothing matched, if `typed` is what pprof would take; or NULL. */
const char *name_advice(const char *typed);

/* Whether it names a state, such as [waiting]. A profile that lacks one is no sign of a mistake. */
bool name_is_state(const char *typed);

#endif
