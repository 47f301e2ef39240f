/* Asks a HotSpot JVM for something through its attach mechanism, as jcmd does. */
#ifndef ATTACH_HOTSPOT_H
#define ATTACH_HOTSPOT_H

#include <stdbool.h>
#include <stdint.h>

bool hotspot_is_in(uint32_t pid);

/* Gives the answer, which the caller frees; or NULL, and sets `problem`. The first request has the
 * JVM start its listener thread, by a SIGQUIT that is sent only if the JVM will take it for that.
 */
char *hotspot_ask(uint32_t pid, const char *command, const char **problem);

#endif
