/* What libunwind gets in place of libc. The program may have its own versions of these functions,
 * as it does under a sanitizer, and our handler must not run them. They also serve a program that
 * uses the same libunwind. Inside derive_rule, all are signal-safe. */
#ifndef RUNTIME_LIBUNWIND_CALLS_H
#define RUNTIME_LIBUNWIND_CALLS_H

/* Our version of the function, or NULL if libunwind may keep the one that it has. */
void *libunwind_stand_in(const char *name);

#endif
