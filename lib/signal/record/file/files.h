/* All that the library does to files by name, never through a link that another user planted. These
 * give minus an error number on failure. Signal-safe; only for the drainer, or while setting up. */
#ifndef RECORD_FILES_H
#define RECORD_FILES_H

#include <sys/stat.h>

#include "format/sink.h"
#include "path/path.h"

/* Takes low descriptors, so it belongs in a private job if there are other threads. */
long files_open(const char *path, int flags);

/* As stat(2). */
long files_look_up(const char *path, struct stat *status);

/* Renames it to NAME.old. A file that a run is writing neither replaces another nor is replaced:
 * the first of NAME.old.2 and so on that is free is then taken. */
long files_set_aside(const char *path, enum path_ending ending);
void files_add_old_suffix(struct sink *name, unsigned number); /* from 1 */

/* The error for what /dev/stdout and its kin stand for, which stays where it is. */
#define FILES_IMMOVABLE EXDEV

/* Removes the name itself, even if that is a link. */
long files_remove(const char *path);

#endif
