/* Gives names, lines and inlined frames to a profile's addresses. docs/symbols.md has the rules. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "model/profile.h"
#include "symbols/symbol_options.h"

/* Gives a frame to every location that has none. Each binary is opened once, and each address is
 * looked up once. What cannot be named gets a stand-in, and the profile a warning. */
void symbols_resolve(struct profile *profile, const struct symbol_options *options);

#endif
