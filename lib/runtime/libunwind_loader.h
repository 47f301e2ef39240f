/* Loads a copy of libunwind that is ours alone. Through dlopen it would share its locks with the
 * program, call the program's functions from our handler, bring in two more libraries under names
 * that the program may want for its own, and add almost half to the time of a short process.
 * Versions 1.3 to 1.8 are known to do without constructors and thread-local variables for us. */
#ifndef RUNTIME_LIBUNWIND_LOADER_H
#define RUNTIME_LIBUNWIND_LOADER_H

/* Looks where the build found it, beside libc, and beside this library. */
void libunwind_load(void);

#endif
