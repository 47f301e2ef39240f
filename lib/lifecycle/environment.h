/* The environment, without getenv and setenv: bash has its own, which are not ready before main. */
#ifndef LIFECYCLE_ENVIRONMENT_H
#define LIFECYCLE_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

/* A variable's value, or NULL if it is unset or empty. A setuid program and its kin have none: they
 * come from a user with fewer rights. Signal-safe. */
const char *environment_get(const char *name);

/* Sets "NAME=value", which must last, in `environ`. */
void environment_put(char *assignment);

void environment_init(void);

/* Whether a program started with these variables would load this library. Signal-safe. */
bool environment_preloads_us(char *const *variables);

/* For variables that do: a copy that does not, or one with another assignment, in `room` of that
 * size. Signal-safe. */
size_t environment_copy_size(char *const *variables);
char *const *environment_without_us(char *const *variables, void *room);
char *const *environment_with(char *const *variables, const char *assignment, void *room);

/* Makes a relative path to any of our libraries in LD_PRELOAD absolute. A child in another folder
 * would otherwise get an error from the loader, and no profile. */
void environment_anchor_preload(void);

#endif
